// The checks of a --safe-tools file: the user's own calls, in order, and what each must give.
#include "base/codes.hpp"
#include "base/credentials.hpp"
#include "base/regex.hpp"
#include "probe/calls.hpp"
#include "schema/validate.hpp"

namespace smoke {
namespace {

using safe_tools::Check;

class Checker {
 public:
  Checker(Session& session, const safe_tools::Entry& entry) : session_(session) {
    for (const Check& check : entry.checks) {
      for (const auto& [name, pointer] : check.keep) kept_[name];
    }
  }

  Result<void> run(const Check& check, Step& step) {
    step.call = {check.tool, safe_tools::Tier::user, check.arguments.value_or(Json::object())};
    auto outcome = call(check, step);
    for (const auto& [name, pointer] : check.keep) {
      if (!outcome) kept_[name].reset();  // an earlier value of that name would be the wrong one
    }
    return outcome;
  }

 private:
  Result<void> call(const Check& check, Step& step) {
    if (const auto setting = session_.target.terms.turned_off(check.tool))
      return fail(code::tool_turned_off("The check of {} was not run: it is turned off by {}.", check.tool, *setting));
    const auto tool = std::ranges::find(session_.tools, check.tool, &safe_tools::Tool::name);
    if (tool == session_.tools.end())
      return fail(code::expectation_failed("The tool {} of a check is not listed.", check.tool));
    auto pinned = safe_tools::judge_pinned(*tool, {check.tool, check.arguments}, safe_tools::Tier::user);
    if (!pinned) return fail(code::expectation_failed("{} cannot be called: {}.", check.tool, pinned.error().reason));
    safe_tools::Call& made = pinned->call;
    if (check.arguments) made.arguments = TRY(filled_in(made.arguments, "", made.taken));

    const auto start = Clock::now();
    const auto reply = send_call(session_, *tool, made, step);
    const Millis took = since(start);
    session_.recorder.keep_result();  // or a replay could not get past this check
    const Json result = TRY(check.expects_error ? as_error(check, reply, step) : reply);
    if (check.expects_error) {
      if (const auto said = mcp::text_of_blocks(result); check.expect_text.empty() && safe_tools::tells_of_outage(said))
        return fail(
            code::tool_error("{} was to return an error, but this one is an outage: {}", check.tool, excerpt(said, 500))
                .with_evidence({.body = said}));
      TRY(check_text(session_, check.tool, result, check.expect_text));
    } else {
      TRY(judge_result(session_, *tool, result, check.expect_text, step));
    }
    TRY(check_data(check, data_of(result)));
    if (took <= check.within.value_or(took)) return {};
    return fail(code::expectation_failed("{} took {} ms, and its check allows {} ms.", check.tool, took.count(),
                                         check.within->count()));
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
    return fail(code::expectation_failed("{} should have returned an error, and gave {}.", check.tool,
                                         session_.privacy.quote(mcp::content_text(*reply))));
  }

  Result<void> check_data(const Check& check, const Json& data) {
    const auto part_at = [&](const std::string& pointer) -> Result<Json> {
      if (const Json* part = schema::resolve_pointer(data, "#" + replace_all(pointer, "%", "%25"))) return *part;
      return fail(code::expectation_failed("The result of {} has no {}. It is {}.", check.tool, pointer, shown(data)));
    };
    for (const auto& [pointer, expected] : members_at(check.equals)) {
      const Json part = TRY(part_at(pointer));
      if (schema::validate({{"const", expected}}, part).outcome == schema::Outcome::valid) continue;
      return fail(code::expectation_failed("In the result of {}, \"{}\" should be {}, and is {}.", check.tool, pointer,
                                           excerpt(dump(expected)), shown(part)));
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
    const schema::Verdict verdict = schema::validate(check.schema, data);
    if (verdict.outcome == schema::Outcome::valid) return {};
    if (verdict.outcome == schema::Outcome::not_checked) {
      return fail(code::expectation_failed("The schema in the check of {} cannot be applied ({}: {}).", check.tool,
                                           verdict.keyword, excerpt(verdict.reason)));
    }
    // A pointer, and the reason for some keywords, are made of the result's keys.
    const std::string detail = session_.privacy.previews ? excerpt(trim(verdict.pointer + " " + verdict.reason)) : "";
    return fail(code::expectation_failed("The result of {} breaks \"{}\" in its check's schema{}{}. It is {}.",
                                         check.tool, verdict.keyword, detail.empty() ? "" : ": ", detail, shown(data)));
  }

  std::string shown(const Json& value) const {
    return session_.privacy.previews ? excerpt(dump(value)) : mcp::withheld(dump(value).size());
  }

  Result<Json> filled_in(Json value, const std::string& key, Texts& taken) const {
    if (value.is_string()) return filled_text(text_at(value), key, taken);
    if (!value.is_structured()) return value;
    for (auto item = value.begin(); item != value.end(); ++item)
      *item = TRY(filled_in(*item, value.is_object() ? item.key() : key, taken));
    return value;
  }

  /// Only the user's own text is expanded: a kept value is the server's, and could name any variable.
  Result<Json> filled_text(const std::string& written, const std::string& key, Texts& taken) const {
    static const Regex reference(R"(\$\{([^{}]++)\})");
    const auto expanded = [&](const std::string& part) -> Result<std::string> {
      return part.empty() ? part : text_at(TRY(session_.options.expand({{key, part}})), key);
    };
    std::string text;
    size_t copied = 0;
    for (const auto& match : reference.find_all(written)) {
      const auto found = kept_.find(std::string(match[1]));
      if (found == kept_.end()) continue;
      const std::optional<Json>& value = found->second;
      if (!value) return fail(code::check_not_run("It needs {}, which no earlier check gave.", match[0]));
      taken.push_back(as_text(*value));
      if (match[0] == written) return *value;
      text += TRY(expanded(written.substr(copied, offset_of(match[0], written) - copied))) + as_text(*value);
      copied = offset_of(match[0], written) + match[0].size();
    }
    return Json(text + TRY(expanded(written.substr(copied))));
  }

  Session& session_;
  std::map<std::string, std::optional<Json>> kept_;
};

}  // namespace

void run_checks(Session& session, const safe_tools::Policy& policy, Breadth breadth) {
  Checker checker(session, *policy.user);
  session.result.tool_reason = "your --safe-tools file has checks for it";
  if (auto listed = check_expected_tools(session, policy); !listed) {
    session.step(StepKind::tools_call, [&](Step&) { return listed; });
    return;
  }
  for (const Check& check : policy.user->checks) {
    session.step(StepKind::tools_call, [&](Step& step) { return checker.run(check, step); });
    if (breadth == Breadth::one_call || session.connection_failed()) return;
  }
}

}  // namespace smoke
