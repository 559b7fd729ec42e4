#include "safe_tools/identifiers.hpp"

#include <ranges>

#include "base/regex.hpp"
#include "safe_tools/listing.hpp"
#include "safe_tools/parameters.hpp"
#include "safe_tools/topics.hpp"
#include "safe_tools/vocabulary.hpp"

namespace smoke::safe_tools {
namespace {

constexpr size_t most_known = 5000;
constexpr size_t most_fields_read = 100;
constexpr int deepest_record = 6;

Texts singular_words(std::string_view name) {
  Texts all = words(name.substr(0, longest_name));
  std::ranges::transform(all, all.begin(), singular);
  return all;
}

bool is_wrapper(const Texts& field) {
  return field.empty() ||
         one_of(field.back(), {"data", "edge", "entry", "item", "node", "record", "result", "row", "value"});
}

bool is_handle(std::string_view word) {
  return one_of(word, {"guid", "id", "identifier", "key", "name", "number", "sha", "slug", "uid", "uuid"});
}

/// What could lead a tool off the server or to a secret, or be run.
bool is_off_limits(std::string_view parameter) {
  const Words name = Words::opening(parameter);
  const bool is_id = name.last().is({"id", "ids"});  // the id of an email is no address
  const bool is_code = name.last().is(Sense::code_parameter) || name.last().is({"query"}) || name.has(Sense::language);
  return (name.has(Sense::address) && !is_id) || name.has(Sense::secret) || is_code ||
         (name.size() == 1 && name.first().is({"key", "keys"}));
}

bool may_identify(const Json& value) {
  static const Regex plain(R"(^\w(?:[\w .:=+-]{0,126}[\w=])?\z)");
  static const Regex address(R"(^\d++(?:\.\d++){3}|^[\w.-]++:\d{2,5}\z|^www\.)");
  const std::string_view text = view_at(value).substr(0, 200);
  return value.is_number_integer() || (plain.matches(text) && !address.matches(text) && !is_risky_value(value));
}

/// A database lists its own catalogs beside the user's data, and keeps its accounts in them.
bool is_internal(const Json& item) {
  static const Regex internal(
      R"((?i)^(?:(?:admin|config|local|master|mysql|sys)\z|system\b|(?:pg|sqlite)?_|\w+_schema\z))");
  const auto is_one = [](const Json& name) { return internal.matches(view_at(name).substr(0, longest_name)); };
  return is_one(item) || std::ranges::any_of(members_at(item), [&](const auto& field) {
           return (item.size() == 1 || lower(field.first).ends_with("name")) && is_one(field.second);
         });
}

/// Always the same one, so that what was listed under one identifier goes with it.
const Json& first_item_of(const Json& list) {
  const auto found = std::ranges::find_if_not(list_at(list), is_internal);
  return found == list_at(list).end() ? null_json : *found;
}

bool lists_files(std::string_view tool) {
  return std::ranges::any_of(Words::opening(tool), [](const Word& word) {
    return word.is(Sense::folder) || word.is({"files", "notes", "ls"});
  });
}

}  // namespace

void Identifiers::learn(std::string_view source, const Json& data, const Json& arguments) {
  // Structured content is often only a text under one key.
  const Json& inner = data.is_object() && data.size() == 1 ? data.front() : data;
  const bool is_text =
      data.is_string() || (inner.is_string() && view_at(inner).find_first_of(" \n[") != std::string::npos);
  const Json parsed = is_text ? data_in_text(view_at(inner)) : Json();
  const Json& answer = is_text ? parsed : data;
  gather(answer, {.things = subject_of(source)}, 0);
  if (!lists_files(source)) return;
  const auto& sent = members_at(arguments);
  const auto folder = std::ranges::find_if(sent, [](const auto& argument) { return takes_path(argument.first); });
  paths_.learn(answer, folder == sent.end() ? "" : text_at(folder->second));
}

void Identifiers::reuse(const Json& arguments) {
  for (const auto& [name, value] : members_at(arguments)) {
    if (Words::opening(name).last().is(Sense::identifier)) reused_[name] = value;
  }
}

void Identifiers::gather(const Json& data, const Known& place, int depth) {
  if (depth > deepest_record || known_.size() == most_known) return;
  const Texts& things = is_wrapper(place.field) ? place.things : place.field;
  if (data.is_array()) {
    const Json& item = first_item_of(data);
    const bool lists_handles = !place.field.empty() && is_handle(place.field.back()) && item.is_primitive();
    gather(item, lists_handles ? Known{place.field, place.things, true} : Known{{}, things, true}, depth + 1);
  } else if (data.is_object()) {
    for (const auto& [key, value] : members_at(data) | std::views::take(most_fields_read))
      gather(value, {singular_words(key), things, place.in_list}, depth + 1);
  } else if (depth > 0 && may_identify(data)) {
    known_.push_back({place.field, place.things, place.in_list, data});
  }
}

Json Identifiers::find(std::string_view tool, std::string_view parameter, std::string_view explanation) const {
  if (const Json& reused = at(reused_, parameter); !reused.is_null()) return reused;
  const Texts name = singular_words(parameter);
  if (takes_path(parameter)) {
    const std::string path = paths_.find(tool, parameter, explanation);
    return path.empty() ? Json() : Json(path);
  }
  if (name.empty() || is_off_limits(parameter)) return {};

  // orderId, the id of get_order, and plain "order" all want a handle of an order.
  const bool ends_in_handle = is_handle(name.back());
  const bool is_bare_handle = ends_in_handle && name.size() == 1;
  const Texts things = is_bare_handle ? subject_of(tool) : Texts{name.end()[ends_in_handle ? -2 : -1]};
  const auto is_its_thing = [&](const Known& known) {
    return !known.things.empty() && has(things, known.things.back());
  };

  using Fits = std::function<bool(const Known&)>;
  std::vector<Fits> ways;  // the surest first
  for (const std::string& handle : ends_in_handle ? Texts{name.back()} : Texts{"slug", "name", "id"}) {
    ways.emplace_back([&, handle](const Known& known) { return known.field == Texts{handle} && is_its_thing(known); });
    ways.emplace_back([&, handle](const Known& known) {
      return known.field.size() == 2 && known.field.back() == handle && has(things, known.field.front());
    });
  }
  ways.emplace_back([&](const Known& known) { return known.field.empty() && is_its_thing(known); });
  const bool is_identifier = Words::opening(parameter).last().is(Sense::identifier);
  ways.emplace_back([&](const Known& known) {
    return !is_bare_handle && (known.in_list || is_identifier) && join(known.field, "") == join(name, "");
  });
  for (const Fits& fits : ways) {
    if (const auto found = std::ranges::find_if(known_, fits); found != known_.end()) return found->value;
  }
  return {};
}

}  // namespace smoke::safe_tools
