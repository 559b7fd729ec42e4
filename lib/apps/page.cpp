#include "apps/page.hpp"

#include "base/codes.hpp"
#include "base/encoding.hpp"
#include "base/regex.hpp"
#include "mcp/client.hpp"

namespace smoke::apps {
namespace {

constexpr size_t most_tag_findings = 100;

/// An opening tag, with its names in lower case.
struct Tag {
  std::string name;
  std::map<std::string, std::string> attributes;

  std::string get(const std::string& key) const { return attributes.contains(key) ? attributes.at(key) : ""; }
};

/// Reads the tags that a browser would act on: not those in a comment, a script's text or a template.
class TagReader {
 public:
  explicit TagReader(std::string_view html) : html_(html), lowered_(lower(html)) {}

  std::optional<Tag> next() {
    while (skip_past("<")) {
      if (html_.substr(place_).starts_with("!--")) {
        skip_past("-->");
      } else if (const char first = lowered_[place_]; first >= 'a' && first <= 'z') {
        return read_tag();
      }
    }
    return std::nullopt;
  }

 private:
  Tag read_tag() {
    Tag tag{lower(take_until(" \t\r\n/>"))};
    while (skip_all(" \t\r\n/") && html_[place_] != '>') {
      std::string name = lower(take_until(" \t\r\n/>="));
      const bool has_value = skip_all(" \t\r\n") && html_[place_] == '=';
      tag.attributes.emplace(std::move(name), has_value ? trim(read_value()) : "");
    }
    if (one_of(tag.name, {"script", "style", "textarea", "title", "noscript", "template"})) skip_past("</" + tag.name);
    return tag;
  }

  std::string_view read_value() {
    ++place_;
    if (!skip_all(" \t\r\n") || !one_of(html_[place_], {'"', '\''})) return take_until(" \t\r\n>");
    const std::string_view quote = html_.substr(place_++, 1);
    const std::string_view value = take_until(quote);
    skip_past(quote);
    return value;
  }

  /// These three are false at the end of the text.
  bool move_to(size_t place) { return (place_ = std::min(place, html_.size())) < html_.size(); }
  bool skip_all(std::string_view characters) { return move_to(html_.find_first_not_of(characters, place_)); }
  bool skip_past(std::string_view mark) {
    return move_to(lowered_.find(mark, place_)) && move_to(place_ + mark.size());
  }

  std::string_view take_until(std::string_view characters) {
    const size_t begin = place_;
    move_to(html_.find_first_of(characters, place_));
    return html_.substr(begin, place_ - begin);
  }

  std::string_view html_;
  std::string lowered_;
  size_t place_ = 0;
};

std::optional<UrlPurpose> use_of_tag(const Tag& tag) {
  const bool runs = one_of(lower(tag.get("type")), {"", "module", "text/javascript", "application/javascript"});
  if (tag.name == "script" && runs && !tag.attributes.contains("nomodule")) return UrlPurpose::script;
  if (tag.name == "link" && has(split(lower(tag.get("rel")), ' '), "stylesheet")) return UrlPurpose::style;
  if (tag.name == "img") return UrlPurpose::image;
  if (tag.name == "video" || tag.name == "audio") return UrlPurpose::media;
  if (tag.name == "iframe") return UrlPurpose::frame;
  if (tag.name == "base") return UrlPurpose::base;
  return std::nullopt;
}

}  // namespace

Result<Page> read_page(const std::string& uri, const Json& item, const Json& meta) {
  Page page{excerpt(uri), text_at(item, "text")};
  const std::string type = text_at(item, "mimeType");
  if (replace_all(lower(type), " ", "") != mcp::app_media_type) {
    return fail(
        code::app_invalid("{} has the MIME type \"{}\", not {}.", page.name, excerpt(type), mcp::app_media_type));
  }
  if (page.html.empty()) page.html = from_base64(view_at(item, "blob"));
  if (page.html.empty()) return fail(code::app_invalid("{} is empty.", page.name));
  page.policy = TRY(Policy::read(at(meta, "csp"), page.name));
  return page;
}

Findings check_tags(const Page& page) {
  static const Regex has_scheme("(?i)^[a-z][a-z0-9+.-]*:");
  Findings findings;
  std::optional<net::Url> base;
  TagReader reader(page.html);
  for (auto tag = reader.next(); tag && findings.size() < most_tag_findings; tag = reader.next()) {
    const auto use = use_of_tag(*tag);
    std::string written = tag->get(use == UrlPurpose::style || use == UrlPurpose::base ? "href" : "src");
    if (!use || written.empty()) continue;
    if (written.starts_with("//")) written.insert(0, "https:");
    if (!base && !has_scheme.matches(written)) {
      if (use != UrlPurpose::base) findings.push_back(relative(page.name, *use, written));
      continue;
    }
    const auto url = base ? base->resolve(written) : net::Url::parse(written);
    if (!url) continue;  // data: and the like
    if (!page.policy.allows(*use, *url)) {
      findings.push_back(undeclared(page.name, *use, url->text));
    } else if (use == UrlPurpose::base && !base) {
      base = url;
    }
  }
  return findings;
}

}  // namespace smoke::apps
