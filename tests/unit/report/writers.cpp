#include "report/writers.hpp"

#include <fmt/ranges.h>

#include "base/encoding.hpp"
#include "base/regex.hpp"
#include "base/secrets.hpp"
#include "base/text.hpp"
#include "report/commands.hpp"
#include "report/json_format.hpp"
#include "support/samples.hpp"
#include "support/test.hpp"

namespace smoke::report {
namespace {

Report report_of(std::vector<ServerResult> servers, const Secrets& secrets = {}) {
  return {{.timestamp = "2026-01-02T03:04:05.006Z", .duration_ms = 80, .servers = std::move(servers)}, secrets};
}

ServerResult rerun_by(Texts command) {
  ServerResult server;
  server.rerun = std::move(command);
  return server;
}

/// A server with `text` in every field that can come from outside.
ServerResult saying(const std::string& text) {
  const mcp::Exchange exchange{.verb = "POST",
                               .url = text,
                               .request_headers = {{text, text}},
                               .request = dump({{"method", text}}),
                               .status = 500,
                               .response_headers = {{text, text}},
                               .body = text,
                               .frames = {text},
                               .failure = "tool-error"};
  ServerResult server = failing(text, code::tool_error("{}", text).with_hint(text), {exchange});
  append(server.findings, Findings{code::retried("{}", text)});
  server.identity.id.clear();
  server.identity.name_may_hold_secrets = true;
  server.kept = {text};
  server.expectations = {{.subject = text, .reason = text}};
  server.identity.display_name = text;
  server.rerun = {"mcp-smoke", text};
  ProbeResult& probe = *server.probe;
  probe.endpoint = probe.server_info = probe.tool_reason = probe.transcript->stderr_tail = text;
  probe.steps.front().result = text;
  probe.tools = {{text, {{text, text, true}}}};
  probe.steps.back().call = {text, safe_tools::Tier::user, {{text, Json::array({text})}, {"code", text}}};
  return server;
}

std::vector<std::string> every_form(const Report& report) {
  return {text_of(write_console, report, {Verbosity::verbose}),
          text_of(write_console, report, {.columns = 40}),
          text_of(write_log, report, "report.json"),
          text_of(write_json, report),
          text_of(write_junit, report),
          text_of(write_html, report),
          text_of(write_markdown, report),
          text_of(write_annotations, report)};
}

size_t occurrences(std::string_view text, std::string_view pattern) { return Regex(pattern).find_all(text).size(); }

ServerResult waiting() {
  ServerResult server = not_probed("mail", Status::needs_consent,
                                   code::consent_needed("Nobody has signed in.").with_hint("Open the link."));
  server.consent_link = "https://consent.example/login?data=" + std::string(100, 'x');
  return server;
}

TEST_CASE("no form of a report holds a secret, whichever field it was in") {
  check_property("masked everywhere", [] {
    const std::string core = "Zq" + *rc::gen::container<std::string>(12, rc::gen::inRange('a', 'z'));
    const std::string secret = core + *rc::gen::container<std::string>(rc::gen::elementOf(std::string("'\"\\/+ &<%")));
    Secrets secrets;
    secrets.add(secret);
    const Report report =
        report_of({saying(fmt::format("{} {} {}", secret, percent_encode(secret), dump(secret)))}, secrets);
    for (const auto& form : every_form(report)) RC_ASSERT(!contains(form, core));
  });
}

TEST_CASE("a password that is a server's name, or one of our words, leaves the report readable") {
  Secrets secrets;
  secrets.add(Texts{"keyless", "latencyMs", "toolsCall"});
  const Json server = first_at(json_or_null(text_of(write_json, report_of({passing("keyless")}, secrets))), "servers");
  CHECK(at(server, "apiName") == "keyless");
  CHECK(at(server, "classification") == "keyless");
  CHECK(at(server, "probe", "steps", "initialize", "latencyMs") == 40);
}

TEST_CASE("a server reads back from JSON as it was written") {
  for (const auto& server :
       {saying("words"), passing("shop"), waiting(), not_probed("a", Status::error, interruption())}) {
    const auto read = server_from_json(server_to_json(server));
    REQUIRE(read);
    CHECK(server_to_json(*read) == server_to_json(server));
    CHECK(read->findings == server.findings);
  }
  CHECK(at(json_or_null(text_of(write_json, report_of({}))), "servers") == Json::array());
}

TEST_CASE("a server's text cannot act on a terminal, a CI runner or a browser") {
  const std::vector<std::string> pieces{"\n",   "\r",         "\x1b[2J",   "\xc2\x9b", "\xff",
                                        " ",    "::forged::", "##[group]", "<script>", "]]>",
                                        "](x)", "== PASS  x", {'\0'},      "word"};
  check_property("inert", [&] {
    const auto text =
        fmt::format("{}", fmt::join(*rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(pieces)), ""));
    const Report report = report_of({saying(text)});
    for (const auto& form : every_form(report)) {
      RC_ASSERT(valid_utf8(form) == form);
      RC_ASSERT(occurrences(form, R"((?m)[\x00-\x09\x0b-\x1f]|\xc2\x9b|^\s*::forged|##\[|^== PASS)") == 0U);
    }
    for (const auto& markup :
         {text_of(write_junit, report), text_of(write_html, report), text_of(write_markdown, report)}) {
      RC_ASSERT(!contains(markup, "<script"));
    }
    RC_ASSERT(!contains(text_of(write_markdown, report), "](x)"));
  });
}

TEST_CASE("the console keeps input order, and shows notes where they explain a verdict") {
  ServerResult noted = passing("shop");
  append(noted.findings, Findings{code::revision_old("It is old.").with_hint("Update it.")});
  ServerResult broken = failing("billing", code::tool_error("It broke.").with_hint("Mend it."));
  append(broken.findings, Findings{code::process_up("It is up.").with_hint("Look at the path.")});
  const Report report = report_of({noted, broken});
  CHECK(text_of(write_console, report, {}) ==
        "PASS  shop      1 tool, called list_items   59 ms\n"
        "FAIL  billing   toolsCall list_items   tool-error\n"
        "      It broke.\n"
        "      Mend it.\n"
        "      note   process-up\n"
        "      It is up.\n"
        "      Look at the path.\n"
        "\n"
        "2 servers: 1 passed, 1 failed in 80 ms\n");
  CHECK(contains(text_of(write_console, report, {Verbosity::verbose}), "It is old."));
  CHECK(occurrences(text_of(write_console, report, {Verbosity::quiet}), "shop|It is up|It broke") == 1);
  CHECK(text_of(write_console, report, {.colour = true}).starts_with("\x1b[32mPASS\x1b[0m  shop"));
}

TEST_CASE("a narrow console breaks sentences, and no link or command") {
  const std::string command = "mcp-smoke login https://mcp.example/mcp --scope 'read write'";
  const std::string example = R"({"servers": {"shop": {"tool": "list_items", "arguments": {}}}})";
  ServerResult server = waiting();
  append(
      server.findings,
      Findings{code::login_needed("One two three four five six seven eight nine.").with_hint("Run `" + command + "`."),
               code::login_needed("Again.").with_hint("Sign in: " + command),
               code::no_safe_tool("None.").with_hint("Pin it: " + example)});
  const std::string text = text_of(write_console, report_of({server}), {.columns = 50});
  CHECK(contains(text, "One two three four five six seven\n               eight nine.\n"));
  CHECK(occurrences(text, command) == 2);
  CHECK(contains(text, example));
}

TEST_CASE("a consent link is printed on a line of its own, and is in no file") {
  const Report report = report_of({waiting()});
  const std::string line = "\n" + waiting().consent_link + "\n";
  CHECK(contains(text_of(write_console, report, {Verbosity::quiet, 60}), line));
  CHECK(contains(text_of(write_consent_links, report), line));
  for (const auto& form : every_form(report) | std::views::drop(2)) CHECK(!contains(form, "consent.example"));
}

TEST_CASE("JUnit keeps failures, errors and skips apart, inside steps and outside them") {
  ServerResult drifted = passing("drifted");
  append(drifted.findings, Findings{code::baseline_broken("One."), code::baseline_broken("Two.")});
  ServerResult twice = failing("twice", code::tool_error("One."));
  twice.probe->steps.back().findings.push_back(code::expectation_failed("Two."));
  const std::string xml = text_of(
      write_junit,
      report_of({failing("billing", code::tool_error("It broke.")), drifted, twice, failing("stopped", interruption()),
                 waiting(), not_probed("unset", Status::error, code::variable_unset("KEY is unset."))}));
  CHECK(contains(xml, R"(<testsuites name="mcp-smoke" tests="15" failures="3" errors="2" skipped="1")"));
  CHECK(occurrences(xml, "<failure ") == 3);
  CHECK(contains(xml, R"(<testcase name="baseline-broken" classname="drifted")"));
  CHECK(contains(xml, R"(<skipped message="Nobody has signed in.")"));
}

TEST_CASE("Markdown stays under GitHub's limit, and loses passes before failures") {
  std::vector<ServerResult> servers(3000, passing(std::string(150, 'p')));
  servers.resize(4000, failing("billing", code::tool_error("{}", std::string(900, '<'))));
  const std::string markdown = text_of(write_markdown, report_of(servers));
  CHECK(markdown.size() < size_t{1} << 20U);
  CHECK(occurrences(markdown, R"(\*\*FAIL)") == 1000);
  CHECK(occurrences(markdown, R"(And \d+ more)") == 2);
}

TEST_CASE("an annotation's text cannot end its title or its line") {
  CHECK(text_of(write_annotations,
                report_of({passing("shop"), failing("a,b::c", code::timeout("100%0A\n").with_hint("Wait."))})) ==
        "::error title=a%2Cb%3A%3Ac (timeout)::100%250A %0AWait.\n");
}

TEST_CASE("each mask in a command becomes a variable named after its place") {
  const auto [argument, quoted] = GENERATE(table<std::string, std::string>({
      {"X-API-Key: [redacted]", R"('X-API-Key: '"$X_API_KEY")"},
      {"--header=Authorization: Bearer [redacted]", R"('--header=Authorization: Bearer '"$AUTHORIZATION")"},
      {"https://u:[redacted]@h/?a=b&sig=[redacted]", R"(https://u:"$URL_PASSWORD"'@h/?a=b&sig='"$SIG")"},
      {"[redacted]", R"("$CLIENT_SECRET")"},
      {"pwd=[redacted]", R"(pwd="$MCP_SECRET_PWD")"},
      {"it's $(plain)", R"('it'\''s $(plain)')"},
      {"", "''"},
  }));
  CHECK(commands_to_repeat(rerun_by({"mcp-smoke", "--client-secret", argument})).back() ==
        "mcp-smoke --client-secret " + quoted);
}

TEST_CASE("curl gets the run's network flags, and a server cannot name the reader's variables") {
  ServerResult server = failing("billing", code::timeout("Slow."),
                                {{.verb = "POST",
                                  .url = "https://mcp.example/moved?key=[redacted]&GH_TOKEN=[redacted]",
                                  .request = R"({"method":"tools/list","params":{"cursor":"AWS_KEY=[redacted]"}})"}});
  server.rerun = {"mcp-smoke", "https://mcp.example/mcp?key=[redacted]", "--cacert=ca.pem", "--insecure", "--deep"};
  const auto lines = commands_to_repeat(server);
  CHECK(lines.front() == "# First set: KEY MCP_SECRET_AWS_KEY MCP_SECRET_GH_TOKEN");
  CHECK(contains(lines.back(), " --cacert ca.pem --insecure 'https://"));
}

}  // namespace
}  // namespace smoke::report
