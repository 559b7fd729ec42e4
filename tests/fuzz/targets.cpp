// libFuzzer targets for the parsers that we wrote. FUZZ_TARGET chooses one; scripts/fuzz runs each that has a seed.
#include <cstdlib>
#include <map>
#include <source_location>

#include "auth/challenge.hpp"
#include "base/codes.hpp"
#include "base/encoding.hpp"
#include "base/regex.hpp"
#include "base/secrets.hpp"
#include "base/text.hpp"
#include "baseline/schemas.hpp"
#include "clients/assess.hpp"
#include "config/dialect.hpp"
#include "config/env_file.hpp"
#include "config/sections.hpp"
#include "config/yaml.hpp"
#include "net/sse.hpp"
#include "probe/probe.hpp"
#include "safe_tools/blame.hpp"
#include "safe_tools/results.hpp"
#include "safe_tools/rules_file.hpp"
#include "schema/validate.hpp"
#include "support/fake_server.hpp"
#include "support/quiet_run.hpp"
#include "support/require.hpp"
#include "verdict/judge.hpp"
#include "wire/audit.hpp"

namespace smoke {
namespace {

void expect(bool invariant, std::source_location where = std::source_location::current()) {
  if (invariant) return;
  fmt::print(stderr, "{}:{}: the invariant does not hold\n", where.file_name(), where.line());
  std::abort();
}

/// The input before and after its first line break.
std::pair<std::string_view, std::string_view> halves(std::string_view input) {
  const size_t cut = std::min(input.find('\n'), input.size());
  return {input.substr(0, cut), input.substr(std::min(cut + 1, input.size()))};
}

std::string in_quotes(std::string_view text) {
  static const Regex special(R"(["\\])");
  return '"' + special.replace(text, "\\$0") + '"';
}

void fuzz_sse(std::string_view stream) {
  net::EventParser whole;
  net::EventParser pieces;
  std::vector<net::Event> gathered;
  for (size_t start = 0, size = 0; start < stream.size(); start += size) {
    size = 1 + static_cast<unsigned char>(stream[start]) % 5U;
    for (const auto& event : require(pieces.feed(stream.substr(start, size)))) gathered.push_back(event);
  }
  expect(gathered == require(whole.feed(stream)));
  expect(pieces.last_event_id == whole.last_event_id && pieces.retry == whole.retry);
  for (const auto& event : gathered) expect(!event.type.empty() && !trim(event.data).empty() && !has(event.data, '\r'));
}

void fuzz_json(std::string_view text) {
  const auto strict = parse_json(text);
  const auto relaxed = parse_relaxed_json(text);
  expect(strict.has_value() == (relaxed && !relaxed->comment_line && !relaxed->trailing_comma_line));
  if (!relaxed) {
    if (relaxed.error().kind != JsonError::Kind::syntax) return;
    expect(relaxed.error().line >= 1 && std::cmp_less_equal(relaxed.error().line, 1 + std::ranges::count(text, '\n')));
  } else {
    expect(dump(parse_json(dump_pretty(relaxed->value)).value()) == dump(relaxed->value));
  }
  if (has(text, '\0') || (relaxed && relaxed->trailing_comma_line)) return;
  const Json reference = Json::parse(text, nullptr, /*allow_exceptions=*/false, /*ignore_comments=*/true);
  expect(relaxed ? dump(relaxed->value) == dump(reference) : reference.is_discarded());
}

void fuzz_variables(std::string_view text) {
  Secrets secrets;
  const config::Variables variables({{"HOST", "example.com"}, {"EMPTY", ""}, {"INNER", "${HOST}"}}, secrets);
  const auto expanded = variables.expand(text, "the URL");
  if (!expanded) return expect(expanded.error().is(code::variable_unset));
  if (text.find_first_of("${") == std::string_view::npos) expect(*expanded == text);
  // What follows a text that expands is expanded once, never twice.
  expect(variables.expand(fmt::format("{} ${{INNER}}", text), "the URL") == *expanded + " ${HOST}");
}

void fuzz_env_file(std::string_view text) {
  const auto parsed = config::parse_env(text, ".env");
  static const Regex quotes_nothing(R"(^\.env:\d+: expected NAME=VALUE[a-z, ]*\.$)");
  if (!parsed) return expect(quotes_nothing.matches(parsed.error().message));
  for (const auto& [name, value, literal] : *parsed) {
    const auto line = fmt::format("{}={}", name, replace_all(in_quotes(value), "\r", "\\r"));
    const auto again = require(config::parse_env(line, ".env"));
    expect(again.size() == 1 && again[0].name == name && again[0].value == value);
  }
}

void fuzz_yaml(std::string_view text) {
  const auto parsed = config::parse_yaml(text, "x.yaml");
  static const Regex quotes_nothing(R"(^x\.yaml(?::\d+:\d+:)? [^:\n]*$)");
  if (!parsed) return expect(quotes_nothing.matches(parsed.error().message));
  expect(parse_json(dump(parsed->value)).has_value());  // and so is within the limit on nesting
  for (const auto& section :
       config::find_sections(parsed->value, "x.yaml", {}).value_or(std::vector<config::Section>())) {
    const config::Dialect& dialect = config::dialect_of("/x.yaml", section.root, parsed->value);
    for (const config::Entry& entry : section.entries) {
      for (const Finding& finding : config::check_entry(dialect, entry.fields)) expect(!finding.hint.empty());
    }
  }
}

void fuzz_challenge(std::string_view header) {
  if (auth::parse_challenge(header)) expect(contains(lower(header), "bearer"));
  // Nothing inside quotes can end a value, add a parameter or begin a challenge.
  const auto challenge =
      auth::parse_challenge(fmt::format("Basic realm={0}, Bearer resource_metadata={0}, error=e", in_quotes(header)));
  expect(challenge && challenge->resource_metadata == header && challenge->error == "e" && challenge->scopes.empty());
}

void fuzz_schema(std::string_view input) {
  using enum schema::Validity;
  const Json rules = json_or_null(halves(input).first);
  const Json instance = json_or_null(halves(input).second);
  const auto verdict = schema::validate(rules, instance);
  expect(verdict.reason.empty() == (verdict.outcome == valid));
  if (contains(dump(rules), "\"$")) return;  // wrapping would change what references and dialects mean
  const auto negated = schema::validate({{"not", rules}}, instance).outcome;
  expect(negated == not_checked || negated != verdict.outcome);
}

void fuzz_clients(std::string_view input) {
  const Json tools = json_or_null(halves(input).second);
  const auto survey_for = [&](Clients asked) {
    clients::Survey survey{.asked = std::move(asked)};
    survey.look_at_tools(list_at(tools), {std::string(halves(input).first), "shop"});
    return survey;
  };
  for (const Finding& finding : clients::findings_of(survey_for({}), {})) expect(!finding.is_error());
  // The run fails just when the client is known to lose a tool.
  const auto client = static_cast<ClientKind>(input.size() % clients::all_apps().size());
  const clients::Survey survey = survey_for({client});
  const clients::Verdict verdict = clients::verdicts_of(survey, {}).at(client);
  const bool fails = std::ranges::any_of(clients::findings_of(survey, {{client}, {client}}), &Finding::is_error);
  if (!verdict.only_reported) expect(fails == (verdict.outcome >= clients::Outcome::dropped));
  expect(verdict.outcome == clients::Outcome::works || !verdict.reasons.empty());
}

void fuzz_redactor(std::string_view input) {
  static const std::string secret = "Qz 7/+\"\\n%41é😀";
  Secrets secrets;
  secrets.add(secret);
  const std::string escaped = Json(secret).dump(-1, ' ', /*ensure_ascii=*/true);
  const auto [before, behind] = halves(input);
  for (const auto& spelling : {secret, percent_encode(secret), escaped.substr(1, escaped.size() - 2), base64(secret)}) {
    const std::string text = fmt::format("{}{}{}", before, spelling, behind);
    const std::string redacted = secrets.redact(text);
    expect(!contains(redacted, spelling) && contains(redacted, mask));
    expect(!contains(secrets.redact(excerpt(text, 1 + input.size() % 64)), spelling.substr(0, 12)) ||
           contains(input, spelling.substr(0, 12)));
  }
}

void fuzz_result(std::string_view input) {
  using namespace safe_tools;
  const Tool tool{.name = "list_items", .input_schema = json_or_null(halves(input).first)};
  const std::string text(halves(input).second);
  const auto appraise_text = [&](const std::string& said) {
    return appraise(tool, {{"content", Json::array({{{"text", said}}})}});
  };
  const Appraisal appraisal = appraise_text(text);
  expect(appraisal.reading == ResultKind::work || !(appraisal.sign.empty() || appraisal.said.empty()));
  expect(appraise_text(dump({{"id", 1}, {"title", text}})).reading == ResultKind::work);
  Call call;
  call.arguments["query"] = text.substr(0, 8);
  if (blames_our_arguments(tool, call, text)) expect(!blames_our_arguments(tool, call, "fetch failed: " + text));
}

/// The input is a list of tools, then a tool's result.
void fuzz_wire(std::string_view input) {
  const Json list = json_or_null(halves(input).first);
  const Json result = json_or_null(halves(input).second);
  const auto audit = [&](std::string method, const Json& message, bool may_quote) {
    wire::Audit made({std::move(method), "2025-11-25", input.size() % 2 == 0, may_quote});
    made.check_envelope(message);
    made.check_result(message);
    made.check_output("t", at(first_at(list, "tools"), "outputSchema"), message);
    return made;
  };
  for (const Finding& finding : audit("tools/list", list, true).findings()) expect(finding.message.size() < 20'000);
  // Privacy changes what is said, and never whether something is found.
  const wire::Audit open = audit("tools/call", result, true);
  const wire::Audit discreet = audit("tools/call", result, false);
  expect(open.breaches().empty() == discreet.breaches().empty());
  for (const wire::Breach& breach : discreet.breaches())
    expect(breach.found.starts_with("a withheld ") || one_of(breach.found, {"missing", "null", "[]", "{}"}));
}

/// The input is a list of checks, then the result of every call.
void fuzz_checks(std::string_view input) {
  const Json checks = json_or_null(halves(input).first);
  const auto entries = safe_tools::parse_rules_file({Json{{"servers", {{"fake", {{"checks", checks}}}}}}});
  if (!entries) return expect(contains(entries.error().message, "fake"));
  FakeServer server;
  server.usual["tools/call"] = json_or_null(halves(input).second);
  const auto route = [&](const mcp::Endpoint&, const mcp::Context& context) { return server.route(context); };
  QuietRun quiet;
  const safe_tools::CallPolicy policy{.user = entries->front().rules};
  const Observations seen =
      probe(quiet.run, {.endpoint = Command{{"fake"}}, .calls = policy, .expectations = expectations_in(policy)},
            {.route = route});
  // No call is made but the user's, and a check that passed was really sent.
  const auto calls = static_cast<size_t>(std::ranges::count(server.requests, "tools/call"));
  expect(calls <= std::max<size_t>(checks.size(), 1));
  const auto passed = [](const Step* step) { return step->status() == Status::passed; };
  expect(std::cmp_less_equal(std::ranges::count_if(seen.probe->calls(), passed), calls));
  expect((judge({seen}, {}).status == Status::passed) <= (calls > 0));
}

/// The input is a schema, then its next version.
void fuzz_drift(std::string_view input) {
  const Json before = json_or_null(halves(input).first);
  const Json now = json_or_null(halves(input).second);
  for (const drift::SchemaRole role : {drift::SchemaRole::input, drift::SchemaRole::output}) {
    for (const drift::Change& change : drift::compare_schemas(before, before, role))
      expect(change.weight != drift::Weight::breaking);
    for (const drift::Change& change : drift::compare_schemas(before, now, role)) expect(!change.what.empty());
  }
}

const std::map<std::string, void (*)(std::string_view)> targets{{"challenge", fuzz_challenge},
                                                                {"checks", fuzz_checks},
                                                                {"clients", fuzz_clients},
                                                                {"drift", fuzz_drift},
                                                                {"env-file", fuzz_env_file},
                                                                {"json", fuzz_json},
                                                                {"redactor", fuzz_redactor},
                                                                {"result", fuzz_result},
                                                                {"schema", fuzz_schema},
                                                                {"sse", fuzz_sse},
                                                                {"variables", fuzz_variables},
                                                                {"wire", fuzz_wire},
                                                                {"yaml", fuzz_yaml}};

}  // namespace
}  // namespace smoke

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const auto target = smoke::targets.at(smoke::environment("FUZZ_TARGET"));
  target({reinterpret_cast<const char*>(data), size});
  return 0;
}
