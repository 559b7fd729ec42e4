// --all: every safe tool once, with the identifiers that the server itself has shown.
#include "base/codes.hpp"
#include "base/regex.hpp"
#include "probe/calls.hpp"

namespace smoke {
namespace {

constexpr size_t max_calls = 50;
constexpr size_t max_rounds = 6;
constexpr size_t max_completions = 20;
constexpr size_t max_resources = 200;

/// Asks a server's resources and completions for identifiers. It is no fault here if they give none.
class Scout {
 public:
  explicit Scout(Session& session) : session_(session) {}

  void run() {
    static const Regex variable(R"(\{(\w{1,64})\})");
    const Json::array_t resources = list("resources", "resources/list", "resources");
    for (const Json& entry : list("resources", "resources/templates/list", "resourceTemplates")) {
      const std::string form = text_at(entry, "uriTemplate").substr(0, 500);
      Texts names;
      for (const auto& match : variable.find_all(form)) names.emplace_back(match[1]);
      match_resources(form, names, resources);
      for (const std::string& name : names) complete({{"type", "ref/resource"}, {"uri", form}}, name);
    }
    if (!session_.client.server().offers("completions")) return;
    for (const Json& prompt : list("prompts", "prompts/list", "prompts")) {
      for (const Json& argument : list_at(prompt, "arguments"))
        complete({{"type", "ref/prompt"}, {"name", at(prompt, "name")}}, text_at(argument, "name"));
    }
  }

 private:
  template <class Value>
  Value or_nothing(Result<Value> reply) {
    broken_ |= !reply && reply.error().evidence.rpc_error.is_null();
    if (!reply && (reply.error().is_ours() || reply.error().is(code::process_exited)))
      session_.notes.add(session_.last_fault.emplace(reply.error()));
    return std::move(reply).value_or(Value());
  }

  Json::array_t list(std::string_view capability, const std::string& method, const std::string& key) {
    if (broken_ || !session_.client.server().offers(capability)) return {};
    Json::array_t items = or_nothing(session_.client.list(method, key));
    items.resize(std::min(items.size(), max_resources));
    return items;
  }

  /// orders://O-7 under the template orders://{id} gives the id of an order.
  void match_resources(const std::string& form, const Texts& names, const Json::array_t& resources) {
    static const Regex special(R"([^\w\x80-\xff])");
    static const Regex variable(R"(\\\{\w{1,64}\\\})");
    const Regex pattern("^" + variable.replace(special.replace(form, "\\$0"), "([^/]++)") + "$");
    for (const Json& resource : resources) {
      const std::string uri = text_at(resource, "uri").substr(0, 1000);
      const auto match = pattern.find(uri);
      if (!match) continue;
      for (size_t i = 0; i < names.size() && i + 1 < match->size(); ++i)
        learn(form, names[i], std::string((*match)[i + 1]));
      return;
    }
  }

  void complete(const Json& reference, const std::string& name) {
    if (broken_ || !session_.client.server().offers("completions") || ++completions_ > max_completions) return;
    const Json params{{"ref", reference}, {"argument", {{"name", name}, {"value", ""}}}};
    const Json result = or_nothing(session_.client.request({"completion/complete", params}));
    learn(text_at(reference, reference.contains("uri") ? "uri" : "name"), name,
          first_at(result, "completion", "values"));
  }

  void learn(const std::string& source, const std::string& name, const Json& value) {
    session_.identifiers.learn(source.substr(0, source.find("{" + name + "}")), {{name, value}});
    session_.identifiers.learn(name, Json::array({value}));
  }

  Session& session_;
  size_t completions_ = 0;
  bool broken_ = false;
};

/// The user's own calls do not count, so that checks can cover what the limit leaves out.
bool may_go_on(const Session& session) {
  const auto is_chosen = [](const Step* made) { return made->call->source != safe_tools::Tier::user; };
  return std::cmp_less(std::ranges::count_if(session.result.calls(), is_chosen), max_calls) &&
         !session.connection_failed();
}

/// The order of the calls. One may wait for an identifier, and one that reads only the server itself could hide an
/// outage.
enum class Turn { early, after_lists, last };

Turn turn_of(const safe_tools::Call& call) {
  return call.reads_itself ? Turn::last : call.gains_by_waiting ? Turn::after_lists : Turn::early;
}

/// Makes the calls whose turn has come. False if there was none to make.
bool make_new_calls(Session& session, const safe_tools::Choice& choice, Turn turn) {
  const size_t before = session.called.size();
  for (const safe_tools::Call& call : choice.calls) {
    if (turn_of(call) > turn || session.called.contains(call.tool)) continue;
    if (!may_go_on(session)) break;
    session.step(StepKind::tools_call, [&](Step& step) { return try_calls(session, std::span(&call, 1), {}, step); });
  }
  return session.called.size() > before;
}

void explain_the_rest(Session& session, const safe_tools::Choice& choice) {
  std::map<std::string_view, const safe_tools::ToolDecision*> decisions;
  for (const auto& decision : choice.decisions) decisions.emplace(decision.tool, &decision);
  std::set<std::string> sent;
  for (const Step* made : session.result.calls()) sent.insert(made->call->tool);
  Texts over_limit;
  const auto why = [&](const std::string& tool) -> std::string {
    if (!decisions.contains(tool)) return "its x-mcp-header is invalid";
    if (!decisions.at(tool)->callable) return decisions.at(tool)->reason;
    if (session.connection_failed()) return "an earlier call got no answer";
    over_limit.push_back(tool);
    return "the limit on calls was reached";
  };
  for (const ToolSignature& tool : session.result.tools.value_or(std::vector<ToolSignature>())) {
    if (!sent.contains(tool.name)) session.result.uncalled.push_back({tool.name, why(tool.name)});
  }
  if (over_limit.empty()) return;
  session.notes.add(code::call_limit_reached("--all stopped at its limit of {} calls, and did not call {}: {}.",
                                             max_calls, count_of(over_limit.size(), "safe tool"),
                                             excerpt(list_some(over_limit), 400)));
}

}  // namespace

void call_other_tools(Session& session) {
  // The user's pins have been called, and must not stand in the way of the rest.
  safe_tools::CallPolicy policy = session.calls;
  policy.user = {.skip = policy.user.skip, .never = policy.user.never};

  safe_tools::Choice choice = safe_tools::choose(session.tools, policy, &session.identifiers);
  bool scouted = false;
  for (size_t round = 1; round < max_rounds && may_go_on(session); ++round) {
    if (!make_new_calls(session, choice, Turn::early)) {
      if (!choice.lacks_arguments || choice.skip || std::exchange(scouted, true)) break;
      Scout(session).run();
    }
    choice = safe_tools::choose(session.tools, policy, &session.identifiers);
  }
  make_new_calls(session, choice, Turn::after_lists);
  make_new_calls(session, choice, Turn::last);
  explain_the_rest(session, choice);

  if (session.called.empty()) return;
  const auto says_none_was_called = [](const Step& step) {
    return step.kind == StepKind::tools_call && !step.call && step.status() == Status::skipped;
  };
  if (std::erase_if(session.result.steps, says_none_was_called) > 0)
    session.result.tool_reason = "--all calls every safe tool";
}

}  // namespace smoke
