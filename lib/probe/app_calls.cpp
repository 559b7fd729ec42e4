#include "probe/app_calls.hpp"

#include "base/codes.hpp"
#include "safe_tools/parameters.hpp"

namespace smoke {
namespace {

constexpr size_t most_requests_of_a_page = 20;

safe_tools::Choice every_safe_call(const Session& session) {
  safe_tools::CallPolicy policy = session.calls;
  policy.user = {.skip = policy.user.skip, .never = policy.user.never};  // the user's pins have been called already
  return safe_tools::choose(session.tools, policy, &session.identifiers);
}

Json definition_for_page(const safe_tools::Tool& tool) {
  return {{"name", tool.name}, {"description", tool.description}, {"inputSchema", tool.input_schema}};
}

bool is_visible_to_apps(const safe_tools::Tool& tool) {
  return !at(tool.app_meta, "visibility").is_array() || has(texts_at(tool.app_meta, "visibility"), "app");
}

/// The chooser passes over a tool that needs an identifier, but a page can give one.
bool lacks_only_arguments(const safe_tools::Tool& tool, safe_tools::Tier weakest) {
  const auto judgement = safe_tools::judge(tool, weakest);
  const auto tier = tool.read_only == true ? safe_tools::Tier::annotated : safe_tools::Tier::heuristic;
  return tier <= weakest && !judgement && judgement.error().obstacle == safe_tools::Obstacle::arguments;
}

}  // namespace

AppCalls::AppCalls(Session& session) : session_(session), choice_(every_safe_call(session)) {}

apps::OpeningCall AppCalls::opening_for(const std::string& uri) {
  const auto tool_of = [&](const safe_tools::Call& call) -> const safe_tools::Tool& {
    return *std::ranges::find(session_.tools, call.tool, &safe_tools::Tool::name);
  };
  const auto is_for_app = [&](const safe_tools::Call& call) { return tool_of(call).app_uri == uri; };
  const auto answered = [&] { return std::ranges::find_if(session_.answered, is_for_app, &AnsweredCall::call); };
  for (const safe_tools::Call& call : choice_.calls) {
    if (answered() != session_.answered.end() || !session_.calls.enabled || session_.connection_failed()) break;
    if (!is_for_app(call) || session_.called.contains(call.tool)) continue;
    session_.step(StepKind::tools_call, [&](Step& step) { return try_calls(session_, std::span(&call, 1), {}, step); });
  }
  if (const auto made = answered(); made != session_.answered.end())
    return {definition_for_page(tool_of(made->call)), made->call.arguments, made->result};
  return {definition_for_page(*std::ranges::find(session_.tools, uri, &safe_tools::Tool::app_uri))};
}

Result<Json> AppCalls::forward(const std::string& app, const std::string& method, const Json& params) {
  if (method == "tools/call") return call_tool(app, params);
  // Only the one field that the method needs goes on, and none that a page may add.
  const char* key = method == "resources/read" ? "uri" : "cursor";
  const Json kept = at(params, key).is_string() ? Json{{key, at(params, key)}} : Json::object();
  if (may_hold_secrets(kept)) return refuse(app, "read a resource", "its name says that it may hold a secret");
  return send(app, {.method = method, .params = kept});
}

Result<Json> AppCalls::call_tool(const std::string& app, const Json& params) {
  const std::string name = text_at(params, "name");
  const Json arguments = at(params, "arguments").is_null() ? Json::object() : at(params, "arguments");
  const std::string wish = "call " + excerpt(name, 100);
  const auto tool = std::ranges::find(session_.tools, name, &safe_tools::Tool::name);
  if (tool == session_.tools.end() || !is_visible_to_apps(*tool)) {
    // Every host refuses this, so what follows from it is the app's own fault.
    const Finding blocked =
        code::app_request_blocked("{} asked to {}, which is not listed as a tool for apps.", app, wish)
            .with_hint(R"(Check the name, and that the tool's _meta.ui.visibility includes "app".)");
    session_.notes.add_distinct(blocked);
    return fail(blocked);
  }
  // A pinned call may write, so it is not made again.
  for (const auto& [call, result] : session_.answered) {
    if (call.tool == name && nlohmann::json(call.arguments) == nlohmann::json(arguments)) return result;
  }
  if (const auto why = why_refused(name, arguments)) return refuse(app, wish, *why);
  return send(app, {.method = "tools/call",
                    .params = object_of({{"name", name}, {"arguments", arguments}}),
                    .input_schema = tool->input_schema});
}

std::optional<std::string> AppCalls::why_refused(const std::string& name, const Json& arguments) const {
  if (!session_.calls.enabled) return "--no-call is given";
  if (choice_.skip) return "the server is skipped: " + *choice_.skip;
  if (auto forbidden = session_.calls.why_forbidden(name)) return forbidden;
  // Of two tools with one name the server may run either, so each must pass.
  for (size_t i = 0; i < session_.tools.size(); ++i) {
    const safe_tools::Tool& tool = session_.tools[i];
    if (tool.name != name) continue;
    if (!choice_.decisions[i].callable && !lacks_only_arguments(tool, session_.calls.weakest))
      return choice_.decisions[i].reason;
    const auto chosen = std::ranges::find(choice_.calls, name, &safe_tools::Call::tool);
    if (chosen != choice_.calls.end() && chosen->source == safe_tools::Tier::curated && chosen->arguments != arguments)
      return "the curated map vouches only for its own arguments";
    const auto is_declared = [&](const auto& given) {
      return at(tool.input_schema, "properties").contains(given.first);
    };
    if (!arguments.is_object() || !std::ranges::all_of(members_at(arguments), is_declared) ||
        !safe_tools::check_arguments(tool, arguments))
      return "the page's arguments do not fit the tool's schema";
  }
  if (safe_tools::is_risky_value(arguments)) return "an argument asks for an action or a secret";
  return std::nullopt;
}

Result<Json> AppCalls::send(const std::string& app, mcp::RpcRequest request) {
  if (++requests_[app] > most_requests_of_a_page)
    return refuse(app, "send more", fmt::format("a page may make {} requests", most_requests_of_a_page));
  if (session_.connection_failed()) return refuse(app, "send more", "an earlier request got no answer");
  const std::string tool = text_at(request.params, "name");
  if (!tool.empty() && !has(called_, tool)) called_.push_back(tool);
  const Clock::Halt servers_time;  // it does not count against the page
  auto result = session_.client.request(std::move(request));
  if (!result && result.error().evidence.rpc_error.is_null())
    session_.notes.add(session_.last_fault.emplace(result.error()));
  return result;
}

Result<Json> AppCalls::refuse(const std::string& app, const std::string& wish, std::string_view why) {
  const Finding refusal = code::app_call_refused("{} asked to {}. We refused: {}.", app, wish, excerpt(why, 400));
  session_.notes.add_distinct(refusal);
  return fail(refusal);
}

}  // namespace smoke
