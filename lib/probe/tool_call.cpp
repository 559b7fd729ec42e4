// Makes a safe call, and judges its result.
#include "base/codes.hpp"
#include "probe/calls.hpp"
#include "probe/output_check.hpp"
#include "safe_tools/blame.hpp"
#include "safe_tools/results.hpp"

namespace smoke {
namespace {

using safe_tools::Call;
using safe_tools::Policy;
using safe_tools::Reading;
using safe_tools::Tier;
using safe_tools::Tool;

/// The user's expectations replace the built-in ones.
const safe_tools::Entry& expectations(const Policy& policy) {
  static const safe_tools::Entry none;
  return policy.user != nullptr ? *policy.user : policy.built_in != nullptr ? *policy.built_in : none;
}

Finding no_call(const Session& session, const safe_tools::Choice& choice) {
  Finding finding = choice.skip ? code::no_safe_tool("No tool was called: {}", *choice.skip)
                                : code::no_safe_tool("No tool is known to be safe to call.");
  const auto nearest =
      choice.nearest ? std::ranges::find(session.tools, choice.nearest->tool, &Tool::name) : session.tools.end();
  if (!choice.nearest || nearest == session.tools.end()) return finding;
  if (!choice.skip)
    finding.message +=
        fmt::format(" The nearest is {}: {}.", excerpt(nearest->name), excerpt(choice.nearest->reason, 400));
  // A URL may hold a secret, or a port that changes.
  const auto& name = session.client.server().name;
  const auto& identity = contains(session.target.identity, "://") && !name.empty() ? name : session.target.identity;
  return finding.with_hint("If you know that a call is safe, pin it in a file for --safe-tools: " +
                           excerpt(safe_tools::pin_example(identity, *nearest), 1000));
}

/// A database lists its tables as resources, so the list shows an outage where no query is safe. It may be a fixed
/// list, though, so getting one proves nothing.
Result<void> check_resource_list(Session& session) {
  if (!session.client.server().offers("resources") || !safe_tools::fronts_database(session.tools)) return {};
  const auto listed = session.client.request({.method = "resources/list"});
  if (listed || listed.error().evidence.has_rpc_code(mcp::rpc_code::method_not_found)) return {};
  return fail(listed.error());
}

/// Whether something is known to stand behind the server: it was given credentials, or says that it reaches out.
bool has_back_end(const Session& session) {
  return session.target.has_credentials || session.client.authorized() ||
         std::ranges::any_of(session.tools, [](const Tool& tool) { return tool.open_world == true; });
}

/// A call that went well passes only if it did a piece of the server's real work.
Result<void> check_reach(Session& session, const Call& call) {
  if (call.source != Tier::user && safe_tools::tells_of_outage(session.recorder.logged_meanwhile)) {
    std::erase_if(session.worked, [&](const Call& made) { return made.tool == call.tool; });
    return fail(code::back_end_not_reached("{} answered, but the back end was not reached, going by its log: {}.",
                                           call.tool, session.privacy.quote(session.recorder.logged_meanwhile))
                    .with_hint("It may have answered from a fallback. Check that it can reach what it logged."));
  }
  const auto did_real_work = [](const Call& made) { return !made.reads_itself; };
  const auto has_failed = [](const Step& step) { return step.call && step.error() != nullptr; };
  if (!call.reads_itself || std::ranges::any_of(session.worked, did_real_work) ||
      std::ranges::any_of(session.result.steps, has_failed))
    return {};
  const Finding unreached = code::back_end_not_reached(
      "The back end was not reached: {} tells only of the server itself, and no safe call did its real work.",
      call.tool);
  const auto was_in_vain = [](const Step& step) { return step.call && step.status() == Status::skipped; };
  if (has_back_end(session) || std::ranges::any_of(session.result.steps, was_in_vain)) return fail(unreached);
  session.notes.add(unreached);
  return {};
}

/// What the tool said of its failure; nothing if the failure was not the tool's.
std::string complaint_in(const Finding& fault) {
  if (fault.is(code::tool_error, code::result_is_error)) return fault.evidence.body;
  const Json& data = at(fault.evidence.rpc_error, "data");
  return text_at(fault.evidence.rpc_error, "message") + (data.is_null() ? "" : " " + as_text(data));
}

/// A result that holds the text that its entry expects is at worst doubtful.
Result<void> check_for_disguised_error(Session& session, const Tool& tool, bool has_expected_text) {
  const auto& [reading, sign, said] = session.last_appraisal;
  if (reading == Reading::work) return {};
  const std::string evidence =
      fmt::format("although isError is not set. It has {}: {}", sign, session.privacy.quote(said));
  if (reading == Reading::doubtful || has_expected_text) {
    session.notes.add_distinct(
        code::result_looks_like_error("The result of {} looks like an error, {}.", tool.name, evidence));
    return {};
  }
  session.recorder.keep_result();
  return fail(
      code::result_is_error("The result of {} is an error, {}.", tool.name, evidence).with_evidence({.body = said}));
}

}  // namespace

Result<void> check_expected_tools(const Session& session, const Policy& policy) {
  std::vector<std::string> missing = expectations(policy).expect_tools;
  for (const Tool& tool : session.tools) std::erase(missing, tool.name);
  if (missing.empty()) return {};
  return fail(code::expectation_failed("These expected tools are not listed: {}.", list_some(missing, 20)));
}

Json data_of(const Json& result) {
  if (!at(result, "structuredContent").is_null()) return at(result, "structuredContent");
  for (const Json& block : list_at(result, "content")) {
    if (at(block, "type") == "text") return parse_json(view_at(block, "text")).value_or(at(block, "text"));
  }
  return {};
}

Result<Json> send_call(Session& session, const Tool& tool, const Call& call, Step& step) {
  mcp::Privacy& privacy = session.privacy;
  privacy.arguments_are_content = !call.taken.empty();
  if (privacy.withholds_arguments()) session.run.secrets.add(call.taken);  // an error may repeat them
  step.call = {call.tool, call.source, privacy.shown_arguments(call.arguments)};
  step.ending = Step::Ending::unanswered;
  session.called.insert(call.tool);
  auto result = session.client.request({.method = "tools/call",
                                        .params = object_of({{"name", tool.name}, {"arguments", call.arguments}}),
                                        .input_schema = tool.input_schema,
                                        .may_write = call.source == Tier::user});
  privacy.arguments_are_content = false;
  if (!result) return result;
  step.ending = Step::Ending::answered;
  if (at(*result, "isError") == true) return result;
  session.last_appraisal = safe_tools::appraise(tool, *result);
  if (session.last_appraisal.reading == Reading::failure) return result;
  session.worked.push_back(call);
  if (session.options.every_tool) session.identifiers.learn(tool.name, data_of(*result));
  return result;
}

Result<void> check_text(Session& session, const std::string& tool, const Json& result, const Texts& expected) {
  for (const std::string& part : expected) {
    const std::string text = mcp::content_text(result);
    if (contains(text, part) || contains(dump(at(result, "structuredContent")), part)) continue;
    session.recorder.keep_result();
    return fail(code::expectation_failed("The result of {} does not contain \"{}\". It is {}.", tool, part,
                                         session.privacy.quote(text)));
  }
  return {};
}

Result<void> judge_result(Session& session, const Tool& tool, const Json& result, const Texts& expected, Step& step) {
  if (at(result, "isError") == true) {
    const std::string said = mcp::text_of_blocks(result);
    return fail(
        code::tool_error("{} returned an error: {}", tool.name, excerpt(said, 500)).with_evidence({.body = said}));
  }
  TRY(check_for_disguised_error(session, tool, !expected.empty()));
  check_output(session, tool, result);
  TRY(check_text(session, tool.name, result, expected));
  step.result = session.privacy.preview(result);
  return {};
}

Result<void> try_calls(Session& session, std::span<const Call> calls, const Texts& expected, Step& step) {
  Texts rejections;
  for (Call call : calls) {
    const Tool& tool = *std::ranges::find(session.tools, call.tool, &Tool::name);
    if (call.source == Tier::user) call.arguments = TRY(session.options.expand(call.arguments));
    auto outcome = send_call(session, tool, call, step).and_then([&](const Json& result) {
      return judge_result(session, tool, result, expected, step);
    });
    if (outcome) return check_reach(session, call);
    const Finding& fault = outcome.error();
    if (fault.is(code::process_exited))
      return fail(
          fault.with_hint(fmt::format("It started well, and died in the call of {}. Look at that tool.", call.tool)));
    if (fault.evidence.has_rpc_code(mcp::rpc_code::missing_capability))
      return fail(code::question_unanswered("{}", fault.message));
    const std::string complaint = complaint_in(fault);
    if (!safe_tools::blames_our_arguments(tool, call, complaint)) return outcome;
    const std::string shown = fault.is(code::result_is_error) ? session.privacy.quote(complaint) : excerpt(complaint);
    rejections.push_back(
        fmt::format("{} {} ({})", call.tool, excerpt(dump(step.call.value_or(ToolCall()).arguments)), shown));
  }
  return fail(code::arguments_rejected("It rejected the arguments that we chose: {}.", fmt::join(rejections, "; ")));
}

Result<void> call_safe_tool(Session& session, const Policy& policy, Step& step) {
  TRY(check_expected_tools(session, policy));
  const auto choice = safe_tools::choose(session.tools, policy);
  if (choice.user_pin_missing)
    return fail(code::expectation_failed("The pinned tool {} is not listed.", policy.user->tool));
  if (choice.built_in_pin_unused)
    session.notes.add(code::curated_tool_unused("The heuristic chose, because {}.", *choice.built_in_pin_unused));
  if (!session.options.call || choice.calls.empty()) {
    const Finding why =
        session.options.call
            ? no_call(session, choice)
            : code::no_safe_tool("No tool was called, because of --no-call.").with_hint("Leave it out to test a call.");
    session.result.tool_reason = why.message;
    if (session.options.call && !choice.skip && policy.weakest > Tier::curated) TRY(check_resource_list(session));
    return fail(why);
  }

  // Under --all the others get steps of their own.
  const auto calls = std::span(choice.calls).first(session.options.every_tool ? 1 : choice.calls.size());
  auto outcome = try_calls(session, calls, expectations(policy).expect_text, step);
  const auto made = std::ranges::find(calls, step.call.value_or(ToolCall()).tool, &Call::tool);
  if (made != calls.end()) session.result.tool_reason = made->reason;
  return outcome;
}

}  // namespace smoke
