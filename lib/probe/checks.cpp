// The checks of a --safe-tools file: the user's own calls, in order, and what each must give.
#include "base/codes.hpp"
#include "base/credentials.hpp"
#include "base/regex.hpp"
#include "cause/classifier.hpp"
#include "probe/offers.hpp"
#include "safe_tools/blame.hpp"
#include "safe_tools/shape.hpp"
#include "schema/validate.hpp"
#include "schema/walk.hpp"

namespace smoke {
namespace {

using safe_tools::Check;

StepKind step_for(const Check& check) {
  if (!check.tool.empty()) return StepKind::tools_call;
  return check.prompt.empty() ? StepKind::resources_read : StepKind::prompts_get;
}

/// The name of the field that a pointer leads to, or of the list that holds it: "tokens" for /user/tokens/0.
std::string field_at(const std::string& pointer) {
  Texts parts = split(pointer, '/');
  std::erase_if(parts, [](const std::string& part) { return integer(part).has_value(); });
  return parts.empty() ? "" : parts.back();
}

/// Whether an error says that the server is broken, whatever the arguments were.
bool is_breakdown(const Evidence& refusal, const std::string& said) {
  // The code -32603 tells nothing, since the SDKs give it to whatever a handler throws.
  static const Regex says_nothing(R"((?i)^(?:MCP error -32603: )?internal error\W*$)");
  return cause::diagnose(said).is_servers_own() || refusal.has_rpc_code(mcp::rpc_code::method_not_found) ||
         says_nothing.matches(said);
}

/// Runs the checks of one server, and holds the values that they keep.
class Checker {
 public:
  Checker(Session& session, const safe_tools::ServerRules& rules) : session_(session) {
    for (const Check& check : rules.checks) {
      for (const auto& [name, pointer] : check.keep) kept_[name];
    }
  }

  /// Why a check cannot be sent at all.
  std::optional<std::string> obstacle_to(const Check& check) const {
    if (const auto reason = check.tool.empty() ? std::nullopt : session_.calls.why_forbidden(check.tool))
      return fmt::format("Its tool may not be called: {}.", *reason);
    if (const auto unknown = schema::first_unknown_keyword(check.schema))
      return fmt::format(R"(Its schema has an unknown keyword: {}. Fields go under "properties".)", excerpt(*unknown));
    const std::string arguments = dump(check.arguments.value_or(Json()));
    for (const auto& [name, value] : kept_) {
      if (!value && contains(arguments, "${" + name + "}"))
        return fmt::format("It needs ${{{}}}, which no earlier check gave.", name);
    }
    return std::nullopt;
  }

  /// An earlier value of the same name would be the wrong one.
  void forget_values_of(const Check& check) {
    for (const auto& [name, pointer] : check.keep) kept_[name].reset();
  }

  Result<void> run(const Check& check, Step& step) {
    const auto tool = std::ranges::find(session_.tools, check.tool, &safe_tools::Tool::name);
    const auto call = check.tool.empty() ? std::nullopt : std::optional(TRY(call_of(check, tool, step)));

    const bool is_first_call = !session_.called.contains(check.tool);
    const auto start = Clock::now();
    const auto reply = call ? send_call(session_, *tool, *call, step) : read(check, step);
    const Millis took = since(start);
    session_.recorder.keep_result(mcp::Recorder::Need::for_checks);
    const Json result = TRY(check.expects_error ? as_error(check, reply, step) : reply);
    if (check.expects_error) {
      const std::string said = mcp::text_of_blocks(result);
      const bool is_about_arguments = !is_breakdown(reply ? Evidence() : reply.error().evidence, said) ||
                                      (call && safe_tools::blames_arguments(*tool, *call, said));
      if (check.expect_text.empty() && !is_about_arguments) {
        return fail(code::tool_error("{} was to return an error, but this one is not about its arguments: {}",
                                     check.subject(), excerpt(said, 500))
                        .with_evidence({.body = said}));
      }
      if (is_about_arguments && is_first_call && call) leave_to_all(*tool, *call);
      TRY(check_text(session_, check.subject(), result, check.expect_text));
    } else if (call) {
      TRY(judge_result(session_, *tool, result, check.expect_text, step));
    } else {
      keep_preview(session_, result, step);
      TRY(check_text(session_, check.subject(), result, check.expect_text));
    }
    TRY(check_data(check, mcp::data_of(result)));
    if (took <= check.within.value_or(took)) return {};
    return fail(code::expectation_failed("{} took {} ms, and its check allows {} ms.", check.subject(), took.count(),
                                         check.within->count()));
  }

 private:
  Result<safe_tools::Call> call_of(const Check& check, std::vector<safe_tools::Tool>::const_iterator tool,
                                   Step& step) const {
    step.call = {check.tool, safe_tools::Tier::user, check.arguments.value_or(Json::object())};
    if (tool == session_.tools.end())
      return fail(code::expectation_failed("The tool {} of a check is not listed.", check.tool));
    auto pinned = safe_tools::judge_pinned(*tool, {check.tool, check.arguments}, safe_tools::Tier::user);
    if (!pinned) return fail(code::expectation_failed("{} cannot be called: {}.", check.tool, pinned.error().reason));
    safe_tools::Call& made = pinned->call;
    if (check.arguments) made.arguments = filled_in(made.arguments, made.taken);
    const auto ours = safe_tools::judge(*tool, safe_tools::Tier::annotated);
    made.is_known_safe = ours && ours->call.arguments == made.arguments;
    return made;
  }

  /// A refusal of the user's odd identifier shows nothing of the tool's real work, so --all must still call it.
  void leave_to_all(const safe_tools::Tool& tool, const safe_tools::Call& refused) {
    if (!refused.is_known_safe && !safe_tools::Shape(tool.input_schema).required().empty())
      session_.called.erase(tool.name);
  }

  /// Reads the check's resource, or gets its prompt.
  Result<Json> read(const Check& check, Step& step) {
    Texts taken;
    Json arguments = filled_in(check.arguments.value_or(Json::object()), taken);
    for (Json& value : arguments) value = as_text(value);  // the protocol has only strings here
    const auto request = check.prompt.empty()
                             ? mcp::RpcRequest{"resources/read", arguments}
                             : mcp::RpcRequest{"prompts/get", {{"name", check.prompt}, {"arguments", arguments}}};
    auto reply = request_content(session_, request, taken);
    if (reply) step.ending = Step::Ending::answered;
    if (!reply && !reply.error().is_ours())
      reply.error().message = fmt::format("{} could not be read. {}", check.subject(), reply.error().message);
    return reply;
  }

  /// A refusal in JSON-RPC is as good an error as a result that is one. A broken connection is not.
  Result<Json> as_error(const Check& check, const Result<Json>& reply, Step& step) const {
    const Json& refusal = reply ? null_json : reply.error().evidence.rpc_error;
    if (!reply && (refusal.is_null() || reply.error().evidence.status != 0)) return reply;
    step.ending = Step::Ending::answered;
    if (!reply) {
      const Json block{{"type", "text"}, {"text", text_at(refusal, "message")}};
      return Json{{"content", Json::array({block})}, {"structuredContent", refusal}};
    }
    if (at(*reply, "isError") == true) return reply;
    return fail(code::expectation_failed("{} should have returned an error, and gave {}.", check.subject(),
                                         shown(mcp::data_of(*reply))));
  }

  Result<void> check_data(const Check& check, const Json& data) {
    const auto part_at = [&](const std::string& pointer) -> Result<Json> {
      if (const Json* part = schema::resolve_pointer(data, "#" + replace_all(pointer, "%", "%25"))) return *part;
      return fail(
          code::expectation_failed("The result of {} has no {}. It is {}.", check.subject(), pointer, shown(data)));
    };
    for (const auto& [pointer, expected] : members_at(check.equals)) {
      const Json part = TRY(part_at(pointer));
      if (schema::validate({{"const", expected}}, part).outcome == schema::Validity::valid) continue;
      return fail(code::expectation_failed("In the result of {}, \"{}\" should be {}, and is {}.", check.subject(),
                                           pointer, excerpt(dump(expected)), shown_at(pointer, part)));
    }
    if (!check.schema.is_null()) TRY(check_schema(check, data));
    for (const auto& [name, pointer] : check.keep) {
      const Json part = TRY(part_at(pointer));
      session_.run.secrets.add(secrets_in_variable(name, as_text(part)));
      kept_[name].emplace(part);
    }
    return {};
  }

  Result<void> check_schema(const Check& check, const Json& data) const {
    // Most keywords say nothing about a text, so an error message would pass nearly any schema.
    if (data.is_string() || data.is_null())
      return fail(
          code::expectation_failed("The result of {} is not JSON, so it cannot fit its check's schema. It is {}.",
                                   check.subject(), shown(data)));
    const schema::Validation verdict = schema::validate(check.schema, data);
    if (verdict.outcome == schema::Validity::valid) return {};
    if (verdict.outcome == schema::Validity::not_checked) {
      return fail(code::expectation_failed("The schema in the check of {} cannot be applied ({}: {}).", check.subject(),
                                           verdict.keyword, excerpt(verdict.reason)));
    }
    // A pointer, and the reason for some keywords, are made of the result's keys.
    const auto is_harmless = [](const std::string& key) {
      return mcp::is_field_name(key) || (key.size() < 4 && integer(key));
    };
    const bool may_show_place =
        session_.privacy.keeps_text() ||
        (!session_.privacy.withholding_errors() && one_of(verdict.keyword, {"required", "type"}) &&
         std::ranges::all_of(split(verdict.pointer, '/'), is_harmless));
    const std::string detail = may_show_place ? excerpt(trim(verdict.pointer + " " + verdict.reason)) : "";
    return fail(code::expectation_failed("The result of {} breaks \"{}\" in its check's schema{}{}. It is {}.",
                                         check.subject(), verdict.keyword, detail.empty() ? "" : ": ", detail,
                                         shown(data)));
  }

  std::string shown(const Json& value) const { return session_.privacy.describe(value); }

  /// The one value that the user asked about is the error itself. A whole list or text is content.
  std::string shown_at(const std::string& pointer, const Json& part) const {
    if (!part.is_primitive() || pointer.empty() || session_.privacy.withholding_errors()) return shown(part);
    // Apart from its key, a password would not be recognised later.
    const bool is_secret = !secrets_in_variable(field_at(pointer), text_at(part)).empty();
    return is_secret ? std::string(mask) : excerpt(dump(part), 80);
  }

  /// Puts in the values that earlier checks kept, and adds each to `taken`.
  Json filled_in(Json value, Texts& taken) const {
    static const Regex reference(R"(\$\{([^{}]++)\})");
    if (value.is_structured()) {
      for (Json& item : value) item = filled_in(item, taken);
    }
    if (!value.is_string()) return value;
    const std::string written = text_at(value);
    std::string text;
    size_t copied = 0;
    for (const auto& match : reference.find_all(written)) {
      const auto found = kept_.find(std::string(match[1]));
      if (found == kept_.end()) continue;
      const Json kept = found->second.value_or(Json());
      taken.push_back(as_text(kept));
      if (match[0] == written) return kept;
      text += written.substr(copied, offset_of(match[0], written) - copied) + taken.back();
      copied = offset_of(match[0], written) + match[0].size();
    }
    return text + written.substr(copied);
  }

  Session& session_;
  std::map<std::string, std::optional<Json>> kept_;
};

}  // namespace

void run_checks(Session& session, Breadth breadth) {
  constexpr auto kind = Expectation::Kind::check;
  const std::vector<Check>& checks = session.calls.user.checks;
  Checker checker(session, session.calls.user);
  const bool has_tools = session.result.step(StepKind::tools_list).ending == Step::Ending::answered;
  session.result.tool_reason = "your --safe-tools file has checks for it";
  for (size_t index = 0; index < (breadth == Breadth::one_call ? 1 : checks.size()) && !session.connection_failed();
       ++index) {
    const Check& check = checks[index];
    if (!check.tool.empty() && !has_tools) continue;
    if (auto obstacle = checker.obstacle_to(check)) {
      find_expectation(session.expectations, kind, index)->reason = std::move(*obstacle);
      checker.forget_values_of(check);
      continue;
    }
    if (!session.step(step_for(check), [&](Step& step) { return checker.run(check, step); }))
      checker.forget_values_of(check);
    session.settle(kind, index);
    // This check is not sent again, but the next need not meet the same limit.
    if (includes(session.result.steps.back().findings, code::origin_crowded) && index + 1 < checks.size())
      session.caller.wait_to_retry(net::RetrySafety::always, session.options.client.timeout);
  }
  if (std::ranges::count(session.result.steps, StepKind::tools_call, &Step::kind) == 0)
    session.result.steps.push_back({StepKind::tools_call});
}

}  // namespace smoke
