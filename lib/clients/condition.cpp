#include "clients/condition.hpp"

#include "base/regex.hpp"
#include "schema/walk.hpp"

namespace smoke::clients {
namespace {

using Test = Condition::Test;
using Detail = std::optional<std::string>;

/// No client keeps so much of a name, and a server must not make a search costly.
constexpr size_t longest_compared_name = 1000;

Detail if_true(bool holds) { return holds ? Detail("") : std::nullopt; }

/// What a client puts before the name of each tool.
struct Prefix {
  explicit Prefix(const Json& tests)
      : pattern(text_at(tests, "prefix")),
        by_key(contains(pattern, "KEY")),
        longest(tests.value("longestPrefix", std::string::npos)) {}

  std::string in(const Setting& setting) const {
    if (pattern.empty()) return "";
    std::string prefix = replace_all(pattern, by_key ? "KEY" : "NAME", by_key ? setting.key : setting.announced_name);
    if (prefix.size() > longest) prefix.resize(longest);
    return prefix;
  }

  std::string pattern;
  bool by_key;
  size_t longest;
};

Test is_one_of(const Json& options, const Json& /*tests*/) {
  return [options](const Json* value, const Json&, Setting&) {
    const auto is_option = [&](const Json& item) { return has(list_at(options), item); };
    return if_true(value != nullptr && (is_option(*value) || std::ranges::any_of(list_at(*value), is_option)));
  };
}

Test is_of_kind(const Json& argument, const Json& /*tests*/) {
  const Texts kinds = texts_at(argument);
  return [kinds](const Json* value, const Json&, Setting&) {
    return if_true(has(kinds, std::string_view(value == nullptr ? "absent" : value->type_name())));
  };
}

Test is_over(const Json& argument, const Json& tests) {
  return [most = argument.get<size_t>(), prefix = Prefix(tests)](const Json* value, const Json&, Setting& setting) {
    if (value == nullptr) return Detail();
    if (value->is_number()) return if_true(*value > most);
    const size_t size =
        value->is_string() ? characters_in(prefix.in(setting)) + characters_in(view_at(*value)) : dump(*value).size();
    return size > most ? Detail(std::to_string(size)) : std::nullopt;
  };
}

Test prefix_is_over(const Json& argument, const Json& tests) {
  return [most = argument.get<size_t>(), prefix = Prefix(tests)](const Json*, const Json&, Setting& setting) {
    return if_true(characters_in(prefix.in(setting)) > most);
  };
}

Test matches_pattern(const Json& pattern, const Json& /*tests*/) {
  return [regex = Regex(text_at(pattern))](const Json* value, const Json&, Setting&) {
    return if_true(value != nullptr && regex.test(as_text(*value)) == true);
  };
}

Test has_key(const Json& pattern, const Json& /*tests*/) {
  return [regex = Regex(text_at(pattern))](const Json* value, const Json&, Setting&) {
    for (const auto& [key, part] : members_at(value == nullptr ? null_json : *value)) {
      if (regex.test(key) == true) return Detail(excerpt(key, 100));
    }
    return Detail();
  };
}

Test names_no_key_of(const Json& sibling, const Json& /*tests*/) {
  return [sibling = text_at(sibling)](const Json* value, const Json& subject, Setting&) {
    if (value == nullptr) return Detail();
    std::set<std::string_view> keys;
    for (const auto& [key, part] : members_at(subject, sibling)) keys.insert(key);
    for (const std::string& name : texts_at(*value)) {
      if (!keys.contains(name)) return Detail(excerpt(name, 100));
    }
    return Detail();
  };
}

Test clashes_once_rewritten(const Json& steps, const Json& tests) {
  std::vector<std::pair<Regex, std::string>> rewrites;
  for (const auto& [pattern, replacement] : members_at(steps))
    rewrites.emplace_back(Regex(pattern, Regex::Mode::unicode), text_at(replacement));
  return [rewrites, prefix = Prefix(tests)](const Json* value, const Json&, Setting& setting) {
    if (value == nullptr || !value->is_string()) return Detail();
    std::string name = prefix.in(setting).append(view_at(*value));
    if (name.size() <= longest_compared_name) {
      name = valid_utf8(name);
      for (const auto& [regex, replacement] : rewrites) name = regex.replace(name, replacement);
    }
    return if_true(!setting.names_taken[&rewrites].insert(std::move(name)).second);
  };
}

Test refers_to_itself(const Json& /*argument*/, const Json& /*tests*/) {
  return [](const Json* value, const Json&, Setting&) {
    return if_true(value != nullptr && schema::has_reference_cycle(*value));
  };
}

const std::map<std::string_view, Test (*)(const Json& argument, const Json& tests)> makers{
    {"is", is_one_of},
    {"kind", is_of_kind},
    {"over", is_over},
    {"prefixOver", prefix_is_over},
    {"matches", matches_pattern},
    {"hasKey", has_key},
    {"namesNoKeyOf", names_no_key_of},
    {"loops", refers_to_itself},
    {"clashes", clashes_once_rewritten}};

/// Unlike `at`, it tells null from absent.
const Json* member_or_self(const Json& subject, const std::string& name) {
  if (name == std::string_view(".")) return &subject;
  const Json& found = member(subject, name);
  return &found == &null_json ? nullptr : &found;
}

}  // namespace

Condition::Condition(const Json& when) {
  for (const Json& alternative : when.is_array() ? std::span(list_at(when)) : std::span(&when, 1)) {
    auto& clauses = alternatives_.emplace_back();
    for (const auto& [name, tests] : members_at(alternative)) {
      for (const auto& [test, argument] : members_at(tests)) {
        if (one_of(test, {"prefix", "longestPrefix"})) continue;
        clauses.push_back({name, makers.at(test)(argument, tests)});
      }
    }
  }
}

std::optional<std::string> Condition::holds_for(const Json& subject, Setting& setting) const {
  for (const auto& clauses : alternatives_) {
    std::string detail;
    const auto passes = [&](const Clause& clause) {
      const Detail found = clause.test(member_or_self(subject, clause.member), subject, setting);
      if (found && detail.empty()) detail = *found;
      return found.has_value();
    };
    if (std::ranges::all_of(clauses, passes)) return detail;
  }
  return std::nullopt;
}

}  // namespace smoke::clients
