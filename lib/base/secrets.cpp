#include "base/secrets.hpp"

#include <fmt/format.h>

#include <cstring>
#include <mutex>

#include "base/encoding.hpp"
#include "base/regex.hpp"

namespace smoke {
namespace {

constexpr size_t shortest_secret = 4;
constexpr unsigned hash_bits = 20;

size_t opening_hash(std::string_view text) {
  uint32_t opening = 0;
  std::memcpy(&opening, &text.front(), sizeof opening);
  return (opening * 2654435761U) >> (32 - hash_bits);
}

/// How much of a secret gives too much of it away. Part of a word is only a word.
size_t telling_length(std::string_view secret) {
  const bool is_word = std::ranges::all_of(secret, [](unsigned char c) { return std::isalpha(c) != 0; });
  return is_word && secret.size() < 16 ? secret.size() : std::clamp<size_t>(secret.size() - 4, 6, 12);
}

/// Whether an excerpt was cut after the first `size` bytes, perhaps in the middle of an escape that begins there.
bool is_cut(std::string_view text, size_t size) {
  const size_t cut = text.substr(size, 14).find(ellipsis);
  const bool in_escape = text.substr(size - 1, 2).find_first_of("%\\&'") != std::string_view::npos;
  return cut == 0 || (cut != std::string_view::npos && in_escape);
}

std::string decode_json(std::string_view escape) { return text_at(json_or_null(fmt::format("\"{}\"", escape))); }

std::string decode_entity(std::string_view entity) {
  static const std::map<std::string_view, std::string> named{
      {"&amp;", "&"}, {"&apos;", "'"}, {"&equals;", "="}, {"&gt;", ">"},  {"&lowbar;", "_"},
      {"&lt;", "<"},  {"&plus;", "+"}, {"&quot;", "\""},  {"&sol;", "/"}, {"&period;", "."}};
  if (entity[1] != '#') return named.contains(entity) ? named.at(entity) : std::string(entity);
  const bool is_hex = one_of(entity[2], {'x', 'X'});
  const int number = std::stoi(std::string(entity.substr(is_hex ? 3 : 2)), nullptr, is_hex ? 16 : 10);
  return decode_json(fmt::format("\\u{:04x}", number));
}

/// Encoders disagree on which characters to escape, so the text is decoded instead of the secret encoded.
struct Escaping {
  std::string_view sign;
  Regex escape;
  std::string (*decode)(std::string_view);
};

std::span<const Escaping> escapings() {
  static const std::array<Escaping, 6> all{{
      {"%", Regex("%[[:xdigit:]]{2}"), percent_decode},
      {"\\", Regex(R"(\\(?:u[dD][89abAB][[:xdigit:]]{2}\\u[[:xdigit:]]{4}|u[[:xdigit:]]{4}|["\\/bfnrt]))"),
       decode_json},
      {"&", Regex(R"(&(?:[a-z]{2,6}|#\d{1,5}|#[xX][[:xdigit:]]{1,4});)"), decode_entity},
      {R"('\'')", Regex(R"('\\'')"), [](std::string_view) { return std::string("'"); }},
      {"''", Regex("''"), [](std::string_view) { return std::string("'"); }},
      // A line that was wrapped, perhaps inside a quotation or a box.
      {"\n", Regex(R"((?:[ \t|\\]|│){0,8}+\r?\n(?:[ \t|>]|│)*+)"), [](std::string_view) { return std::string(); }},
  }};
  return all;
}

constexpr std::string_view telling_name =
    "(?i:secret|passw(?:or)?d|passphrase|(?:api|private|secret|access|account)[_-]?key"
    "|(?:access|refresh|id|auth|api|session|bearer)[_-]?token)";

/// What stands before \K is kept. No match takes a lone backslash or a quote, so JSON stays JSON.
const Regex& token_shapes() {
  static const Regex shapes(replace_all(R"re((?x)
      (?:(?<![\w-])|(?<=\\[nrt])) (?:
          eyJ[\w-]{8,}+ (?: \.[\w-]{8,}+\.[\w-]* | [\w.-]*+(?=…) )
        | (?:gh[pousr]_|github_pat_|glpat-|npm_|hf_|ntn_|xox[abeprs]-|[sr]k_(?:live|test)_|sk-|tvly-|AIza|ya29\.)
          (?: (?=[\w-]{0,64}[\dA-Z])[\w-]{20,} | [\w-]++(?=…) )
        | (?:AKIA|ASIA) (?: [0-9A-Z]{16}\b | [0-9A-Z]++(?=…) )
        | (?i:bearer)\ \K (?: (?=[\w.~+/-]{0,64}\d)[\w.~+/-]{16,}=* | [\w.~+/-]++(?=…) ) )
    | -----BEGIN\ [A-Z\ ]{0,20}PRIVATE\ KEY-----\K(?:[\w+/=\s]++|\\[nr])++
    | ://[^\s/:@"\\]{0,128}+:\K[^\s/@"\\]{1,256}(?=@|…)
    | [?&;](?i:token|sig)=\K[\w.~%+/=-]{8,}
    | ;(?i:password|pwd)=\K[^;"\\\n]{4,256}+
    | TELLING \\*+["']?+\ ?[:=]\ ?\\*+ (?: "\K[^"\\]{4,} | '\K[^"'\\]{4,} )
    | (?: TELLING | (?<=["'_\s])(?i:token) ) \\*+["']?+\ ?[:=]\ ?\\*+["']?+\K (?=[\w.~%+/=-]{0,64}\d)[\w.~%+/=-]{8,}
  )re",
                                        "TELLING", telling_name));
  return shapes;
}

/// Where the host and port of a URL stand in a secret. They are no part of what makes it one.
std::pair<size_t, size_t> host_in(std::string_view secret) {
  static const Regex host(R"(://(?:\S*@)?\K[^/?#\s]++)");
  const auto match = contains(secret, "://") ? host.find(secret) : std::nullopt;
  const size_t start = match ? offset_of(match->front(), secret) : 0;
  return {start, match ? start + match->front().size() : 0};
}

/// Whether a secret that is a plain word stands as a host here, as "postgres" does in "ECONNREFUSED postgres:5432".
bool stands_as_host(std::string_view text, size_t begin, size_t end) {
  static const Regex port(R"(^:\d{2,5}+(?![\w@]))");
  const auto is_letter = [](char c) { return c >= 'a' && c <= 'z'; };
  const bool opens_address = begin > 0 && one_of(text[begin - 1], {' ', '@', '/'});
  return opens_address && end - begin < 16 && std::ranges::all_of(text.substr(begin, end - begin), is_letter) &&
         port.matches(text.substr(end, 8));
}

bool could_be_word(std::string_view masked, std::string_view word) {
  for (size_t gap = 0; (gap = masked.find(mask)) != std::string_view::npos;) {
    if (!word.starts_with(masked.substr(0, gap))) return false;
    word.remove_prefix(gap);
    masked.remove_prefix(gap + mask.size());
    const std::string_view next = masked.substr(0, masked.find(mask));
    const size_t found = next == masked ? word.rfind(next) : word.find(next);
    if (found == std::string_view::npos) return false;
    word.remove_prefix(found);
  }
  return masked == word;
}

std::string masks_for(std::string_view secret, Masks masks) {
  static const Regex word(R"(\S++)");
  return masks == Masks::one_for_each_word ? word.replace(secret, mask) : std::string(mask);
}

}  // namespace

bool could_be(std::string_view masked, std::string_view text) {
  if (!contains(masked, mask)) return masked == text;
  static const Regex word_or_gap(R"(\S++|\s++)");
  const auto fits = [](const Regex::Match& saved, const Regex::Match& now) { return could_be_word(saved[0], now[0]); };
  return std::ranges::equal(word_or_gap.find_all(masked), word_or_gap.find_all(text), fits);
}

void Secrets::add_spelling(std::string_view spelling, size_t shown) {
  if (spelling.size() < shortest_secret) return;
  const std::unique_lock lock(mutex_);
  openings_.resize(size_t{1} << hash_bits);
  openings_[opening_hash(spelling)] = true;
  spellings_.emplace(spelling, shown);
}

void Secrets::add(std::string_view value) {
  if (value.size() < shortest_secret) return;
  add_spelling(value);
  add_spelling(replace_all(value, " ", "+"));
  add_spelling(base64(value));
  const auto [host_begin, host_end] = host_in(value);
  for (size_t start = 0, size = telling_length(value); start + size <= value.size(); ++start) {
    if (start < host_begin || start + size > host_end) add_spelling(value.substr(start, size));
  }
  // Inside longer base64 a secret has three spellings, one for each offset; the characters at its edges vary.
  for (size_t offset = 0; offset < 3; ++offset) {
    const std::string shifted = std::string(offset, ' ').append(value);
    const size_t first = offset == 0 ? 0 : offset + 1;
    const size_t size = shifted.size() * 4 / 3 - first;
    if (size < 6) continue;
    add_spelling(base64(shifted).substr(first, size));
    add_spelling(base64url(shifted).substr(first, size));
  }
}

void Secrets::add(const Texts& values) {
  for (const std::string& value : values) add(value);
}

void Secrets::add_named(std::string_view name, std::string_view value) {
  // As the shell, Node, Python, JSON, YAML, Go, Ruby and PHP print a variable.
  for (const auto* between : {"=", "='", "=\"", ": ", ": '", ": \"", "': '", "\": \"", "\":\"", ":", "\"=>\"", "] => "})
    add_spelling(fmt::format("{}{}{}", name, between, value), name.size() + std::strlen(between));
}

std::optional<Secrets::Span> Secrets::match_at(std::string_view text, size_t start) const {
  text.remove_prefix(start);
  const auto shared_with = [&](const std::string& spelling) {
    return static_cast<size_t>(std::ranges::mismatch(text, spelling).in1 - text.begin());
  };
  // In sorted order, the spellings that share most with the text stand on either side of it.
  auto after = spellings_.upper_bound(text);
  for (const auto neighbour : {after, after == spellings_.begin() ? after : std::prev(after)}) {
    const size_t size = neighbour == spellings_.end() ? 0 : shared_with(neighbour->first);
    if (size >= shortest_secret && size > neighbour->second && is_cut(text, size))
      return Span{start + neighbour->second, start + size};
  }
  // A prefix of the text is the spelling just before it, or a prefix of what those two share.
  for (; after != spellings_.begin(); after = spellings_.upper_bound(text)) {
    const auto& [before, shown] = *std::prev(after);
    if (text.starts_with(before)) return Span{start + shown, start + before.size()};
    text = text.substr(0, shared_with(before));
  }
  return std::nullopt;
}

Secrets::Spans Secrets::find(std::string_view text, int layers) const {
  Spans spans;
  if (spellings_.empty()) return spans;
  for (size_t i = 0; i + shortest_secret <= text.size(); ++i) {
    if (const auto span = openings_[opening_hash(text.substr(i))] ? match_at(text, i) : std::nullopt)
      spans.push_back(*span);
  }
  if (layers == 0 || std::ranges::none_of(text, [](char c) { return one_of(c, {'%', '\\', '&', '\'', '\n'}); }))
    return spans;
  for (const Escaping& escaping : escapings()) {
    if (!contains(text, escaping.sign)) continue;
    std::string decoded;
    std::vector<uint32_t> origin;  // where in `text` each decoded byte came from
    uint32_t next = 0;
    const auto copy_until = [&](size_t end) {
      for (; next < end; ++next) decoded += text[origin.emplace_back(next)];
    };
    for (const auto& match : escaping.escape.find_all(text)) {
      copy_until(offset_of(match[0], text));
      decoded += escaping.decode(match[0]);
      origin.resize(decoded.size(), next);
      next += static_cast<uint32_t>(match[0].size());
    }
    if (next == 0) continue;
    copy_until(text.size());
    origin.push_back(next);
    const bool only_unwrapped = escaping.sign == "\n";
    for (const Span span : find(decoded, layers - 1))
      spans.push_back({origin[span.begin], only_unwrapped ? origin[span.end - 1] + 1 : origin[span.end]});
  }
  return spans;
}

std::string Secrets::redact(std::string_view text, Masks masks) const try {
  const std::shared_lock lock(mutex_);
  Spans spans = find(text, 3);
  std::erase_if(spans, [&](Span span) { return stands_as_host(text, span.begin, span.end); });
  for (const auto& match : text.size() < 12 ? std::vector<Regex::Match>() : token_shapes().find_all(text))
    spans.push_back({offset_of(match[0], text), offset_of(match[0], text) + match[0].size()});
  std::ranges::sort(spans);

  std::string out;
  size_t copied = 0;
  for (auto span = spans.begin(); span != spans.end();) {
    const size_t begin = span->begin;
    out.append(text.substr(copied, begin - copied));
    // Those that overlap share one mask.
    copied = span->end;
    for (++span; span != spans.end() && span->begin < copied; ++span) copied = std::max(copied, span->end);
    out.append(masks_for(text.substr(begin, copied - begin), masks));
  }
  return out.append(text.substr(copied));
} catch (const Regex::Undecided&) {
  return std::string(mask);
}

Json Secrets::redact_json(const Json& value, Masks masks) const {
  static const Regex telling_key(fmt::format("(?:{}|^token)$", telling_name));
  return map_strings(value, [&](const std::string& text, std::string_view key) {
    const bool is_named = !key.empty() && text.size() >= shortest_secret && telling_key.matches(key);
    return is_named ? masks_for(text, masks) : redact(text, masks);
  });
}

}  // namespace smoke
