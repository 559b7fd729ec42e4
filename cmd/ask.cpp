// mcp-smoke ask [TARGET] --model API/NAME --prompt TEXT
#include "cmd/commands.hpp"
#include "cmd/one_server.hpp"
#include "model/conversation.hpp"
#include "report/wording.hpp"

namespace smoke::cmd {
namespace {

using model::ConversationEvent;

/// Each line starts with a label of ours, so that no text from a server or a model can pass for another kind of line.
void print_event(Console& console, const ConversationEvent& event) {
  const size_t most = console.verbosity() == Verbosity::verbose ? SIZE_MAX : 300;
  const auto print = [&](std::string_view label, std::string_view text) { console.say("{:<8} {}", label, text); };
  if (event.kind == ConversationEvent::Kind::text) {
    for (const std::string& line : split(event.text, '\n')) print("model", line);
  } else if (event.kind == ConversationEvent::Kind::call) {
    print("call", fmt::format("{} {}", event.tool, dump(event.arguments)));
  } else if (event.kind == ConversationEvent::Kind::not_run) {
    print("not run", event.text);
  } else {
    print(name_in(ConversationEvent::kind_names, event.kind), excerpt(event.text, most));
  }
}

Json event_to_json(const ConversationEvent& event) {
  Json shown = object_of({{"step", event.step}, {"kind", name_in(ConversationEvent::kind_names, event.kind)}});
  if (event.kind != ConversationEvent::Kind::text) shown["tool"] = event.tool;
  event.kind == ConversationEvent::Kind::call ? shown["arguments"] = event.arguments : shown["text"] = event.text;
  return shown;
}

/// The rules of the plan, and those that only the server's own name can select.
Result<safe_tools::CallPolicy> policy_after_handshake(const PlannedServer& server, const std::string& own_name) {
  safe_tools::CallPolicy policy = server.calls;
  policy.built_in = safe_tools::curated_rules(std::array{server.server.identity.name, own_name});
  if (server.rules_by_own_name) policy.user = TRY(server.rules_by_own_name(own_name));
  return policy;
}

/// Finds a mistake in --allow or --expect-tool before any token is paid for.
Result<void> check_tool_names(const model::Toolbox& toolbox, const model::Task& task) {
  Texts names;
  for (const model::OfferedTool& offered : toolbox.tools()) names.push_back(excerpt(offered.tool.name));
  if (names.empty()) return cannot_run("The server has no tool that is visible to models.\nCheck its tools/list.");
  const std::string hint = fmt::format("The tools are {}.", list_some(names, 20));
  for (const std::string& name : task.allowed) {
    if (toolbox.by_name(name) == nullptr)
      return cannot_run("--allow names {}, which the server does not offer to models.\n{}", name, hint);
  }
  for (const std::string& name : task.expected) {
    if (toolbox.by_name(name) == nullptr) {
      return fail(code::model_tool_not_chosen("The model cannot choose {}: the server does not offer it.", name)
                      .with_hint(hint));
    }
  }
  return {};
}

Result<model::Summary> hold_conversation(const OpenSession& session, const PlannedServer& server,
                                         const model::Model& asked, const model::Task& task,
                                         const std::function<void(const ConversationEvent&)>& show) {
  const safe_tools::CallPolicy policy = TRY(policy_after_handshake(server, session.client.server().name));
  if (policy.user.has_calls() || !policy.user.expect_tools.empty() || !policy.user.expect_text.empty())
    session.context.run.console.warn(R"(ask uses only "never" and "skip" from --safe-tools, and makes no checks.)");
  const Json::array_t definitions = TRY(session.client.list("tools/list", "tools"));
  const model::Toolbox toolbox(definitions, policy, task.allowed);
  TRY(check_tool_names(toolbox, task));
  const auto call_tool = [&](const safe_tools::Tool& tool, const Json& arguments) {
    return session.send("tools/call", object_of({{"name", tool.name}, {"arguments", arguments}}), tool);
  };
  return converse(asked, toolbox, task, {call_tool, show});
}

Json outcome_to_json(const Options& options, Json::array_t events, const model::Summary& summary,
                     const Findings& findings, Millis duration) {
  Json::array_t shown;
  for (const Finding& finding : findings) {
    shown.push_back(object_of({{"code", finding.code},
                               {"severity", report::severity(finding)},
                               {"message", finding.message},
                               {"hint", finding.hint}}));
  }
  return object_of({{"askVersion", 1},
                    {"model", options.model.name},
                    {"events", std::move(events)},
                    {"steps", summary.steps},
                    {"inputTokens", summary.tokens.input},
                    {"outputTokens", summary.tokens.output},
                    {"durationMs", duration.count()},
                    {"findings", std::move(shown)}});
}

}  // namespace

Result<Exit> ask(Run& run, const Options& options) {
  if (options.model.name.empty() || trim(options.task.prompt).empty()) {
    return cannot_run(
        "ask needs --model and --prompt.\n"
        "For example: mcp-smoke ask https://example.com/mcp --model anthropic/NAME --prompt 'Which orders are open?'");
  }
  const auto start = WallClock::now();
  const model::Model asked = TRY(model::Model::open(run, options.model));
  const PlannedRun planned = TRY(plan_one_server(run, options));
  const PlannedServer& server = planned.plan.servers.front();

  Json::array_t events;
  const auto show = [&](const ConversationEvent& event) {
    if (options.outputs.json) return events.push_back(event_to_json(event));
    if (run.console.verbosity() != Verbosity::quiet) print_event(run.console, event);
  };
  model::Summary summary;
  const auto work = [&](const OpenSession& session) {
    auto held = hold_conversation(session, server, asked, options.task, show);
    if (!held) return Findings{held.error()};
    summary = std::move(*held);
    return summary.findings;
  };
  const SessionEnd end = TRY(with_session(run, planned, client_options_for(run, server, options), work));

  const auto duration = std::chrono::round<Millis>(WallClock::now() - start);
  if (options.outputs.json) {
    run.console.print_json(outcome_to_json(options, std::move(events), summary, end.findings, duration));
  } else if (summary.steps > 0) {
    run.console.say("{}, {} tokens in, {} out, {}", count_of(summary.steps, "step"), summary.tokens.input,
                    summary.tokens.output, describe(duration));
  }
  const Exit exit = print_session_end(run, end);
  return exit == Exit::passed && summary.steps == 0 ? Exit::failed : exit;
}

}  // namespace smoke::cmd
