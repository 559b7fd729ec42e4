// Makes a safe call, and judges its result.
#include "base/codes.hpp"
#include "cause/classifier.hpp"
#include "probe/offers.hpp"
#include "probe/output_check.hpp"
#include "safe_tools/blame.hpp"
#include "safe_tools/results.hpp"

namespace smoke {
namespace {

using safe_tools::Call;
using safe_tools::ResultKind;
using safe_tools::Tier;
using safe_tools::Tool;

Finding no_call(const Session& session, const safe_tools::Choice& choice) {
  const std::string& pinned = session.calls.user.tool;
  if (const auto reason = pinned.empty() ? std::nullopt : session.calls.why_forbidden(pinned)) {
    return code::no_safe_tool("The pinned tool {} may not be called: {}.", pinned, *reason)
        .with_hint("Allow that tool, or pin another one.");
  }
  Finding finding = choice.skip ? code::no_safe_tool("No tool was called: {}", *choice.skip)
                                : code::no_safe_tool("No tool is known to be safe to call.");
  const auto nearest =
      choice.nearest ? std::ranges::find(session.tools, choice.nearest->tool, &Tool::name) : session.tools.end();
  if (!choice.nearest || nearest == session.tools.end()) return finding;
  if (!choice.skip)
    finding.message +=
        fmt::format(" The nearest is {}: {}.", excerpt(nearest->name), excerpt(choice.nearest->reason, 400));
  if (session.calls.why_forbidden(nearest->name))
    return choice.skip ? finding : finding.with_hint("To call that tool, allow it there first.");
  return finding.with_hint("If you know that a call is safe, pin it in a file for --safe-tools: " +
                           excerpt(safe_tools::pin_example(session.target.name, *nearest), 1000));
}

/// What --no-call has kept us from doing.
Finding call_left_out(const Session& session, const safe_tools::Choice& choice) {
  const auto& checks = session.calls.user.checks;
  if (!checks.empty())
    return code::call_not_made("Without --no-call, your {} would run.", count_of(checks.size(), "check"));
  if (choice.calls.empty()) {
    return code::call_not_made("No tool would be called without --no-call either.")
        .with_hint(std::string(code::no_safe_tool.hint));
  }
  const Call& call = choice.calls.front();
  return code::call_not_made("Without --no-call, it would call {} with {}.", excerpt(call.tool),
                             excerpt(dump(call.arguments)));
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
  return session.target.has_credentials() || session.client.authorized() ||
         std::ranges::any_of(session.tools, [](const Tool& tool) { return tool.open_world == true; });
}

/// A call that went well passes only if it did a piece of the server's real work.
Result<void> check_reach(Session& session, const Call& call) {
  // Only that line is quoted, since the others may be content.
  const auto outage =
      call.source == Tier::user ? std::nullopt : cause::outage_in_log(session.recorder.logged_meanwhile);
  if (outage) {
    std::erase_if(session.worked, [&](const Call& made) { return made.tool == call.tool; });
    return fail(code::back_end_not_reached("{} answered, but the server logged that the back end was not reached: {}.",
                                           call.tool, session.privacy.quote_error(*outage))
                    .with_hint("It may have answered from a fallback. Check that it can reach what it logged."));
  }
  const auto did_real_work = [](const Call& made) { return !made.reads_itself; };
  const auto has_failed = [](const Step& step) { return step.call && step.error() != nullptr; };
  if (!call.reads_itself || std::ranges::any_of(session.worked, did_real_work) ||
      std::ranges::any_of(session.result.steps, has_failed))
    return {};
  const Finding unreached = code::back_end_not_reached(
      "The back end was not reached: {} reads only the server's own state, and no safe tool reads more.", call.tool);
  const auto was_in_vain = [](const Step& step) { return step.call && step.status() == Status::skipped; };
  if (has_back_end(session) || std::ranges::any_of(session.result.steps, was_in_vain)) return fail(unreached);
  session.notes.add(unreached);
  return {};
}

/// What the tool said of its failure; nothing if the failure was not the tool's.
std::string complaint_in(const Finding& fault) {
  return fault.is(code::tool_error, code::result_is_error) || !fault.evidence.rpc_error.is_null()
             ? fault.evidence.said()
             : "";
}

/// A milder finding, if the failure of a call that we chose says nothing about the server's health.
std::optional<Finding> excuse_for(const Session& session, const Tool& tool, const Call& call, const Finding& fault,
                                  const Step& step) {
  const std::string complaint = complaint_in(fault);
  if (complaint.empty()) return std::nullopt;
  const std::string attempt =
      fmt::format("{} {} ({})", call.tool, excerpt(dump(step.call.value_or(ToolCall()).arguments)),
                  fault.is(code::tool_error) ? excerpt(complaint) : session.privacy.quote_error(complaint));
  if (safe_tools::blames_our_arguments(tool, call, complaint))
    return code::arguments_rejected("It rejected the arguments that we chose: {}.", attempt);
  if (call.source == Tier::user) return std::nullopt;
  const cause::Diagnosis diagnosis = cause::diagnose(complaint);
  const bool others_work = std::ranges::any_of(session.worked, [](const Call& made) { return !made.reads_itself; });
  if (diagnosis.is_optional && others_work && session.options.every_tool)
    return code::tool_not_set_up("Other tools work, but this one is not set up: {}.", attempt);
  if (diagnosis.cause == Cause::no_results)
    return code::no_results("It found nothing, and called that an error: {}.", attempt);
  if (const auto first = safe_tools::tool_to_call_first(session.tools, call, complaint))
    return code::setup_call_needed("It wants {} to be called first: {}.", excerpt(*first), attempt);
  return std::nullopt;
}

/// Under --wait, a safe call is sent again for as long as the server says that it is still starting.
Result<void> call_and_judge(Session& session, const Tool& tool, const Call& call, const Texts& expected, Step& step) {
  for (Backoff backoff(session.options.client.wait, session.run.stop);;) {
    auto outcome = send_call(session, tool, call, step).and_then([&](const Json& result) {
      return judge_result(session, tool, result, expected, step);
    });
    const bool is_starting = !outcome && cause::diagnose(complaint_in(outcome.error())).cause == Cause::starting;
    if (!is_starting || call.source == Tier::user || !backoff.wait()) return outcome;
  }
}

/// A result that holds the text that its entry expects is at worst doubtful.
Result<void> check_for_disguised_error(Session& session, const Tool& tool, bool has_expected_text) {
  const auto& [reading, sign, said, complaint, is_part] = session.last_appraisal;
  if (reading == ResultKind::work) return {};
  const auto evidence = [&](const std::string& quoted) {
    return fmt::format("although isError is not set. It has {}: {}", sign, quoted);
  };
  if (reading == ResultKind::doubtful || has_expected_text) {
    // The call passes, so only the words that look like an error are quoted.
    const std::string quoted = session.privacy.keeps_text() ? said : complaint;
    session.notes.add_distinct(code::result_looks_like_error("The result of {} looks like an error, {}.", tool.name,
                                                             evidence(session.privacy.quote_error(quoted))));
    return {};
  }
  session.recorder.keep_result(is_part ? mcp::Recorder::Need::for_checks : mcp::Recorder::Need::as_error);
  return fail(
      code::result_is_error("The result of {} is an error, {}.", tool.name, evidence(session.privacy.quote_error(said)))
          .with_evidence({.body = said}));
}

}  // namespace

void keep_preview(const Session& session, const Json& result, Step& step) {
  step.result = session.privacy.preview_of(result);
  if (session.privacy.preview == mcp::Preview::shape && session.run.console.verbosity() == Verbosity::verbose)
    step.text_for_console = mcp::Privacy{mcp::Preview::text}.preview_of(result);
}

Result<Json> send_call(Session& session, const Tool& tool, const Call& call, Step& step) {
  mcp::Privacy& privacy = session.privacy;
  privacy.identifiers = call.taken;
  if (privacy.preview == mcp::Preview::none) session.run.secrets.add(call.taken);  // an error may repeat them
  step.call = {call.tool, call.source, privacy.shown_arguments(call.arguments)};
  step.ending = Step::Ending::unanswered;
  session.called.insert(call.tool);
  auto result = session.client.request({.method = "tools/call",
                                        .params = object_of({{"name", tool.name}, {"arguments", call.arguments}}),
                                        .input_schema = tool.input_schema,
                                        .may_write = call.source == Tier::user && !call.is_known_safe});
  privacy.identifiers.clear();
  if (!result) return result;
  step.ending = Step::Ending::answered;
  if (at(*result, "isError") == true) return result;
  session.last_appraisal = safe_tools::appraise(tool, *result);
  if (session.last_appraisal.reading == ResultKind::failure) return result;
  session.worked.push_back(call);
  if (session.options.browser) session.answered.push_back({call, *result});
  if (session.options.every_tool || session.follow_up)
    session.identifiers.learn(tool.name, mcp::data_of(*result), call.arguments);
  return result;
}

Result<void> check_text(Session& session, const std::string& tool, const Json& result, const Texts& expected) {
  for (const std::string& part : expected) {
    const std::string text = mcp::content_text(result);
    if (contains(text, part) || contains(dump(at(result, "structuredContent")), part)) continue;
    session.recorder.keep_result(mcp::Recorder::Need::for_checks);
    return fail(code::expectation_failed("The result of {} does not contain \"{}\". It is {}.", tool, part,
                                         session.privacy.describe(mcp::data_of(result))));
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
  keep_preview(session, result, step);
  keep_shape(session, OfferKind::tool, tool.name, result);
  return check_text(session, tool.name, result, expected);
}

Result<void> try_calls(Session& session, std::span<const Call> calls, const Texts& expected, Step& step) {
  std::optional<Finding> excuses;
  for (const Call& call : calls) {
    const Tool& tool = *std::ranges::find(session.tools, call.tool, &Tool::name);
    auto outcome = call_and_judge(session, tool, call, expected, step);
    if (outcome) return check_reach(session, call);
    Finding& fault = outcome.error();
    if (fault.is(code::process_exited)) {
      fault.message = fmt::format("The server started, and died in the call of {}. {}", call.tool, fault.message);
      fault.hint = "Look at the code of that tool.";
    }
    if (fault.evidence.has_rpc_code(mcp::rpc_code::missing_capability))
      return fail(code::question_unanswered("{}", fault.message));
    const auto excuse = excuse_for(session, tool, call, fault, step);
    if (!excuse) return outcome;
    if (excuses) excuses->message += " " + excuse->message;
    if (!excuses) excuses = excuse;
  }
  return fail(excuses.value());
}

Result<void> call_safe_tool(Session& session, Step& step) {
  const safe_tools::CallPolicy& policy = session.calls;
  const auto choice = safe_tools::choose(session.tools, policy);
  if (choice.user_pin_missing)
    return fail(code::expectation_failed("The pinned tool {} is not listed.", policy.user.tool));
  if (choice.built_in_pin_unused)
    session.notes.add(code::curated_tool_unused("The heuristic chose, because {}.", *choice.built_in_pin_unused));
  if (!policy.enabled || choice.calls.empty()) {
    const Finding why = policy.enabled ? no_call(session, choice) : call_left_out(session, choice);
    session.result.tool_reason = why.message;
    if (policy.enabled && !choice.skip && policy.weakest > Tier::curated) TRY(check_resource_list(session));
    return fail(why);
  }

  if (!session.options.every_tool) session.follow_up = choice.follow_up;
  // Under --all the others get steps of their own.
  const auto calls = std::span(choice.calls).first(session.options.every_tool ? 1 : choice.calls.size());
  auto outcome = try_calls(session, calls, policy.user.expect_text, step);
  const auto made = std::ranges::find(calls, step.call.value_or(ToolCall()).tool, &Call::tool);
  if (made != calls.end()) session.result.tool_reason = made->reason;
  return outcome;
}

void call_follow_up(Session& session) {
  const auto tool = std::exchange(session.follow_up, {});
  if (!tool || session.worked.empty()) return;
  const auto calls = safe_tools::choose(session.tools, session.calls, &session.identifiers).calls;
  const auto call = std::ranges::find(calls, *tool, &Call::tool);
  if (call == calls.end()) return;
  session.step(StepKind::tools_call, [&](Step& step) { return try_calls(session, std::span(&*call, 1), {}, step); });
}

}  // namespace smoke
