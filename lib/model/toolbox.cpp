#include "model/toolbox.hpp"

#include <map>

#include "base/regex.hpp"
#include "safe_tools/judge.hpp"
#include "safe_tools/parameters.hpp"

namespace smoke::model {
namespace {

using safe_tools::Obstacle;
using safe_tools::Tier;
using safe_tools::Tool;

constexpr size_t longest_alias = 64;

/// MCP Apps lets a server keep a tool for its app alone.
bool is_visible_to_models(const Json& definition) {
  const Json& visibility = at(definition, "_meta", "ui", "visibility");
  return !visibility.is_array() || has(visibility, "model");
}

/// The APIs take up to 64 letters, digits, _ and -.
std::string acceptable_name(const std::string& name) {
  static const Regex refused("[^A-Za-z0-9_-]");
  return refused.replace(name, "_").substr(0, longest_alias);
}

/// A name that is acceptable as it stands is never given to another tool.
void give_aliases(std::vector<OfferedTool>& tools) {
  std::set<std::string> taken;
  for (OfferedTool& offered : tools) {
    if (acceptable_name(offered.tool.name) == offered.tool.name) taken.insert(offered.alias = offered.tool.name);
  }
  size_t number = 1;
  for (OfferedTool& offered : tools) {
    if (!offered.alias.empty()) continue;
    const std::string base = offered.alias = acceptable_name(offered.tool.name);
    while (!taken.insert(offered.alias).second) {
      const std::string suffix = fmt::format("_{}", ++number);
      offered.alias = base.substr(0, longest_alias - suffix.size()) + suffix;
    }
  }
}

std::optional<std::string> why_unsafe(const Tool& tool, const safe_tools::CallPolicy& policy) {
  if (policy.user.skip) return "your --safe-tools file skips this server";
  if (policy.built_in != nullptr && policy.built_in->skip) return "the server is skipped: " + *policy.built_in->skip;
  // That we could not make up its arguments does not matter, since the model brings them.
  const auto judgement = safe_tools::judge(tool, Tier::heuristic);
  if (!judgement && judgement.error().obstacle != Obstacle::arguments) return judgement.error().reason;
  const Tier tier = tool.read_only == true ? Tier::annotated : Tier::heuristic;
  if (tier > policy.weakest) return fmt::format("it needs --safety {}", name_of(tier));
  return std::nullopt;
}

std::optional<std::string> why_never_run(const Tool& tool, const safe_tools::CallPolicy& policy, bool is_allowed) {
  if (!policy.enabled) return "--no-call was given";
  if (auto reason = policy.why_forbidden(tool.name)) return reason;
  if (is_allowed) return std::nullopt;
  const auto reason = why_unsafe(tool, policy);
  return reason ? std::optional(*reason + ", and --allow does not name it") : std::nullopt;
}

/// A schema that offers this value and no other.
Json schema_offering(const Json& value) {
  if (value.is_primitive())
    return object_of({{"type", value.type_name()}, {"enum", Json::array({value})}, {"default", value}});
  Json schema = object_of({{"type", value.type_name()}});
  for (const auto& [name, inner] : members_at(value)) schema["properties"][name] = schema_offering(inner);
  for (const Json& item : list_at(value)) schema["items"]["anyOf"].push_back(schema_offering(item));
  return schema;
}

/// A tool that takes SQL is safe only with the chooser's own statement. Its schema may not say that it takes any.
bool sends_sql(const Tool& tool, const Json& arguments) {
  static const Regex statement(
      R"((?isx) ^\W* (?: (?:select|delete) \b.*\b from | select \s+ \w+ (?=\() | with \s+ \w+ \s+ as | insert \s+ into
                     | update \s+ \S+ \s+ set | truncate | (?:alter|create|drop) \s+ (?:database|index|schema|table|user|view)
                 ) \b)");
  if (const auto sql = safe_tools::sql_parameter(tool)) return view_at(arguments, *sql) != safe_tools::null_query;
  return std::ranges::any_of(arguments, [](const Json& value) { return statement.matches(view_at(value)); });
}

}  // namespace

std::optional<std::string> OfferedTool::why_not_run(const Json& arguments) const {
  if (refusal) return refusal;
  if (!arguments.is_object()) return "its arguments are not a JSON object";
  if (allowed_by_name) return std::nullopt;
  if (sends_sql(tool, arguments)) return "it would run the model's SQL, and --allow does not name it";
  // The chooser trusts a tool such as list_mail(mark_as_read = false), because it would never turn that switch on.
  // A model may, so the tool is judged again as if the model's arguments were its defaults.
  Tool as_called = tool;
  as_called.input_schema = schema_offering(arguments);
  const auto judgement = safe_tools::judge(as_called, Tier::heuristic);
  if (judgement || judgement.error().obstacle > Obstacle::veto) return std::nullopt;
  return judgement.error().reason + ", and --allow does not name it";
}

Toolbox::Toolbox(const Json::array_t& definitions, const safe_tools::CallPolicy& policy, const Texts& allowed) {
  // A call names its tool, so of two tools with one name the server may run either.
  std::map<std::string, std::string> refusals;
  std::set<std::string> offered_names;
  for (const Json& definition : definitions) {
    Tool tool = Tool::from_wire(definition);
    const bool is_allowed = has(allowed, tool.name);
    if (const auto reason = why_never_run(tool, policy, is_allowed)) refusals.emplace(tool.name, *reason);
    if (!tool.name.empty() && is_visible_to_models(definition) && offered_names.insert(tool.name).second)
      tools_.push_back({.tool = std::move(tool), .allowed_by_name = is_allowed});
  }
  for (OfferedTool& offered : tools_) {
    if (const auto found = refusals.find(offered.tool.name); found != refusals.end()) offered.refusal = found->second;
  }
  give_aliases(tools_);
}

std::vector<ToolOffer> Toolbox::offers() const {
  std::vector<ToolOffer> offers;
  for (const OfferedTool& offered : tools_) {
    Json schema = offered.tool.input_schema;
    // MCP allows an object schema with no properties, and OpenAI does not.
    if (at(schema, "type") == "object") schema.emplace("properties", Json::object());
    offers.push_back({offered.alias, offered.tool.description, std::move(schema)});
  }
  return offers;
}

const OfferedTool* Toolbox::by_alias(std::string_view alias) const {
  const auto found = std::ranges::find(tools_, alias, &OfferedTool::alias);
  return found == tools_.end() ? nullptr : &*found;
}

const OfferedTool* Toolbox::by_name(std::string_view name) const {
  const auto found = std::ranges::find_if(tools_, [&](const OfferedTool& each) { return each.tool.name == name; });
  return found == tools_.end() ? nullptr : &*found;
}

}  // namespace smoke::model
