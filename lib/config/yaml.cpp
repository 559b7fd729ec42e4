#include "config/yaml.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <map>
#include <sstream>

#include "base/codes.hpp"

namespace smoke::config {
namespace {

/// yaml-cpp may hold a token for each byte before it reports the first.
constexpr size_t most_yaml_bytes = size_t{1} << 20U;
/// Of all that anchors and aliases copy, counting a value as 16 bytes and its text.
constexpr size_t most_copied_bytes = size_t{8} << 20U;

/// Builds from events, since yaml-cpp's own nodes may be cyclic, and are as deep as the text asks.
class JsonBuilder : public YAML::EventHandler {
 public:
  RelaxedJson document;

  void OnDocumentStart(const YAML::Mark& /*mark*/) override { anchors_.clear(); }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { finish({}, anchor, mark); }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    Node node{.value = text, .bytes = 16 + text.size()};
    if (tag == "?" && one_of(text, {"true", "True", "TRUE", "false", "False", "FALSE"}))
      node.value = iequals(text, "true");
    finish(std::move(node), anchor, mark);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (!anchors_.contains(anchor)) throw YAML::ParserException(mark, "an alias stands inside its own anchor");
    finish(copy_of(anchors_.at(anchor), mark), YAML::NullAnchor, mark);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Json::array(), anchor, mark);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Json::object(), anchor, mark);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Node {
    Json value;
    size_t bytes = 16;
    size_t height = 0;
  };
  /// A map's keys and values are gathered in turn, as a list's items are.
  struct Open {
    Node node;
    YAML::anchor_t anchor;
    YAML::Mark mark;
    Json::array_t items;
  };

  void require_room(size_t height, const YAML::Mark& mark) const {
    if (open_.size() + height > max_nesting)
      throw YAML::ParserException(mark, fmt::format("nested deeper than the limit of {} levels", max_nesting));
  }

  Node copy_of(const Node& node, const YAML::Mark& mark) {
    require_room(node.height, mark);
    copied_ += node.bytes;
    if (copied_ > most_copied_bytes) throw YAML::ParserException(mark, "aliases expand beyond the limit of 8 MiB");
    return node;
  }

  void open(Json empty, YAML::anchor_t anchor, const YAML::Mark& mark) {
    require_room(1, mark);
    open_.push_back({{.value = std::move(empty), .height = 1}, anchor, mark});
  }

  void close() {
    Open done = std::move(open_.back());
    open_.pop_back();
    done.node.value = done.node.value.is_array() ? Json(std::move(done.items)) : object_of(done.items, done.mark);
    finish(std::move(done.node), done.anchor, done.mark);
  }

  Json object_of(Json::array_t& items, const YAML::Mark& mark) {
    std::vector<std::pair<std::string, Json>> members;
    std::map<std::string, size_t> places;
    Json::array_t merged;
    for (size_t i = 0; i + 1 < items.size(); i += 2) {
      if (items[i].is_structured())
        throw YAML::ParserException(mark, "a key is a map or a list, as when a value that starts with { lacks quotes");
      const std::string key = as_text(items[i]);
      if (key == "<<") {
        append(merged, items[i + 1].is_array() ? list_at(items[i + 1]) : Json::array_t(1, items[i + 1]));
        continue;
      }
      const auto [place, is_new] = places.emplace(key, members.size());
      if (is_new) members.emplace_back(key, Json());
      if (!is_new) document.repeated_keys.push_back({path_to(key), members[place->second].second});
      members[place->second].second = std::move(items[i + 1]);
    }
    for (const Json& other : merged) {
      for (const auto& member : members_at(other)) {
        if (places.emplace(member.first, members.size()).second) members.emplace_back(member);
      }
    }
    return Json::object_t(std::make_move_iterator(members.begin()), std::make_move_iterator(members.end()));
  }

  /// Of a key in the map that has just ended.
  Texts path_to(const std::string& key) const {
    Texts path;
    for (const Open& parent : open_) {
      const bool is_value = parent.node.value.is_object() && parent.items.size() % 2 == 1;
      path.push_back(is_value ? as_text(parent.items.back()) : std::to_string(parent.items.size()));
    }
    path.push_back(key);
    return path;
  }

  void finish(Node node, YAML::anchor_t anchor, const YAML::Mark& mark) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = copy_of(node, mark);
    if (!open_.empty()) {
      Open& parent = open_.back();
      parent.node.bytes += node.bytes;
      parent.node.height = std::max(parent.node.height, node.height + 1);
      parent.items.push_back(std::move(node.value));
    } else if (!node.value.is_null()) {
      if (!document.value.is_null())
        throw YAML::ParserException(mark, "a second document begins, and only one is read");
      document.value = std::move(node.value);
    }
  }

  std::vector<Open> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  size_t copied_ = 0;
};

}  // namespace

Result<RelaxedJson> parse_yaml(std::string_view text, const Path& file) {
  if (text.size() > most_yaml_bytes)
    return fail(code::file_unreadable("{} is larger than the limit of 1 MiB for YAML.", file.string()));
  // A lone CR ends a line in YAML, but not for yaml-cpp.
  std::istringstream stream(replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n"));
  JsonBuilder builder;
  try {
    YAML::Parser parser(stream);
    // After a stray comma, yaml-cpp reports empty documents for ever.
    for (int documents = 0; parser.HandleNextDocument(builder);) {
      if (++documents > 16) return fail(code::file_malformed("{} has a stray comma, or is not YAML.", file.string()));
    }
  } catch (const YAML::Exception& error) {
    // What follows a colon in its message is from the file.
    return fail(syntax_error(file, {.reason = error.msg.substr(0, error.msg.find(':')),
                                    .line = static_cast<size_t>(error.mark.line + 1),
                                    .column = static_cast<size_t>(error.mark.column + 1)}));
  }
  return std::move(builder.document);
}

}  // namespace smoke::config
