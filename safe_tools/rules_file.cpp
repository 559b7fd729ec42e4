#include "safe_tools/rules_file.hpp"

#include "base/codes.hpp"
#include "base/regex.hpp"

namespace smoke::safe_tools {
namespace {

constexpr int format_version = 1;

/// What a value must be, and the words for that in an error.
struct ValueKind {
  std::string_view name;
  bool (*admits)(const Json&);
};

bool is_text(const Json& value) { return value.is_string() && value != ""; }

constexpr ValueKind a_text{"a string that is not empty", is_text};
constexpr ValueKind an_object{"an object", [](const Json& value) { return value.is_object(); }};
constexpr ValueKind a_boolean{"true or false", [](const Json& value) { return value.is_boolean(); }};
constexpr ValueKind a_count{"a whole number from 1",
                            [](const Json& value) { return value.is_number_integer() && value >= 1; }};
constexpr ValueKind some_texts{"an array of strings that are not empty", [](const Json& value) {
                                 return value.is_array() && std::ranges::all_of(value, is_text);
                               }};

bool is_pointer(const std::string& text) {
  static const Regex pointer("^(?:/(?:[^~/]|~[01])*+)*+$");
  return pointer.matches(text);
}

constexpr ValueKind some_objects{"an array of objects", [](const Json& value) {
                                   return value.is_array() && std::ranges::all_of(value, &Json::is_object);
                                 }};
constexpr ValueKind names_of_pointers{
    R"(an object of JSON pointers, such as {"id": "/items/0/id"})", [](const Json& value) {
      const auto fits = [](const Json& one) { return one.is_string() && is_pointer(text_at(one)); };
      return value.is_object() && std::ranges::all_of(value, fits);
    }};
constexpr ValueKind values_by_pointer{
    R"(an object with JSON pointers for keys, such as {"/total": 42})", [](const Json& value) {
      return value.is_object() && std::ranges::all_of(members_at(value) | std::views::keys, is_pointer);
    }};

/// A key that an object of the file may have.
struct KnownKey {
  std::string_view name;
  ValueKind kind;
};

Result<void> check_fields(const Json& value, std::initializer_list<KnownKey> fields, std::string_view prefix = "") {
  for (const auto& [name, given] : members_at(value)) {
    const KnownKey* field = std::ranges::find(fields, name, &KnownKey::name);
    if (field == fields.end()) {
      std::vector<std::string_view> known;
      for (const KnownKey& one : fields) known.push_back(one.name);
      return fail(
          code::file_malformed("unknown field \"{}{}\"; the fields are {}", prefix, name, fmt::join(known, ", ")));
    }
    if (!field->kind.admits(given))
      return fail(code::file_malformed("\"{}{}\" must be {}", prefix, name, field->kind.name));
  }
  return {};
}

Result<Check> parse_check(const Json& value, const std::string& place) {
  TRY(check_fields(value,
                   {{"tool", a_text},
                    {"resource", a_text},
                    {"prompt", a_text},
                    {"arguments", an_object},
                    {"keep", names_of_pointers},
                    {"expect", an_object},
                    {"note", a_text}},
                   place + "."));
  const Json& expect = at(value, "expect");
  TRY(check_fields(expect,
                   {{"equals", values_by_pointer},
                    {"schema", an_object},
                    {"text", some_texts},
                    {"withinMs", a_count},
                    {"error", a_boolean}},
                   place + ".expect."));
  if (value.count("tool") + value.count("resource") + value.count("prompt") != 1)
    return fail(code::file_malformed(R"("{}" needs a "tool", a "resource" or a "prompt", and only one)", place));
  if (value.contains("resource") && value.contains("arguments"))
    return fail(
        code::file_malformed(R"("{}" has a "resource", which takes no "arguments"; write its whole URI)", place));
  Check check{.tool = text_at(value, "tool"),
              .resource = text_at(value, "resource"),
              .prompt = text_at(value, "prompt"),
              .equals = at(expect, "equals"),
              .schema = at(expect, "schema"),
              .expect_text = texts_at(expect, "text"),
              .expects_error = at(expect, "error") == true};
  if (value.contains("arguments")) check.arguments.emplace(at(value, "arguments"));
  if (!check.resource.empty()) check.arguments.emplace(object_of({{"uri", check.resource}}));
  if (const auto limit = integer(at(expect, "withinMs"))) check.within = Millis(*limit);
  for (const auto& [name, pointer] : members_at(value, "keep")) check.keep.emplace(name, text_at(pointer));
  return check;
}

Result<ServerRules> parse_rules(const Json& value) {
  if (!value.is_object())
    return fail(code::file_malformed("{}", "it must be an object, such as {\"tool\": \"list_items\"}"));
  TRY(check_fields(value, {{"tool", a_text},
                           {"arguments", an_object},
                           {"skip", a_text},
                           {"preview", a_boolean},
                           {"expect", an_object},
                           {"checks", some_objects},
                           {"never", some_texts},
                           {"ignore", some_texts},
                           {"note", a_text}}));
  TRY(check_fields(at(value, "expect"), {{"tools", some_texts}, {"text", some_texts}}, "expect."));

  ServerRules entry{
      .tool = text_at(value, "tool"),
      .expect_tools = texts_at(value, "expect", "tools"),
      .expect_text = texts_at(value, "expect", "text"),
      .never = texts_at(value, "never"),
      .ignore = texts_at(value, "ignore"),
  };
  if (value.contains("arguments")) entry.arguments.emplace(at(value, "arguments"));
  if (value.contains("preview")) entry.preview = at(value, "preview") == true;
  if (value.contains("skip")) entry.skip = text_at(value, "skip");
  for (const Json& check : list_at(value, "checks")) {
    const std::string place = fmt::format("checks[{}]", entry.checks.size());
    entry.checks.push_back(TRY(parse_check(check, place)));
  }
  TRY(check_consistency(entry));
  return entry;
}

Result<RulesEntry> parse_entry(const std::string& key, const Json& value) {
  auto rules = parse_rules(value);
  if (!rules) return fail(code::file_malformed("entry \"{}\": {}", key, rules.error().message));
  return RulesEntry{key, std::move(*rules)};
}

}  // namespace

Result<std::vector<RulesEntry>> parse_rules_file(const RelaxedJson& document) {
  const Json& root = document.value;
  if (const Json& given = at(root, "version"); a_count.admits(given) && given > format_version) {
    return fail(code::file_malformed("\"version\" is {}, and this mcp-smoke reads only version {}", dump(given),
                                     format_version));
  }
  if (!at(root, "servers").is_object()) {
    return fail(code::file_malformed(
        "{}", R"("servers" must be an object, as in {"servers": {"NAME": {"tool": "list_items"}}})"));
  }
  TRY(check_fields(root, {{"version", a_count}, {"servers", an_object}, {"note", a_text}, {"$schema", a_text}}));

  std::vector<RulesEntry> entries;
  for (const auto& [path, replaced] : document.repeated_keys) {
    if (path.size() != 2 || path.front() != "servers")
      return fail(code::file_malformed("\"{}\" is written twice; keep only one", join(path, ".")));
    entries.push_back(TRY(parse_entry(path.back(), replaced)));
  }
  for (const auto& [key, value] : members_at(root, "servers")) entries.push_back(TRY(parse_entry(key, value)));
  return entries;
}

const ServerRules* curated_rules(std::span<const std::string> names) {
  static constexpr std::string_view source =
#include "curated.json.inc"
      ;
  static const std::vector<RulesEntry> entries = parse_rules_file({json_or_null(source)}).value();
  for (const std::string& name : names) {
    const auto found = std::ranges::find_if(entries, [&](const RulesEntry& entry) { return iequals(entry.key, name); });
    if (found != entries.end()) return &found->rules;
  }
  return nullptr;
}

}  // namespace smoke::safe_tools
