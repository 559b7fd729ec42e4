#include "config/variables.hpp"

#include <numeric>

#include "base/secrets.hpp"
#include "base/text.hpp"
#include "config/env_file.hpp"
#include "config/toml.hpp"
#include "support/test.hpp"

using namespace smoke;
using namespace smoke::config;

namespace {

struct Scope {
  Variables from(Environment environment) { return {std::move(environment), secrets}; }
  bool is_masked(std::string_view text) const { return secrets.redact(text) == mask; }

  Secrets secrets;
};

std::string outcome(const Result<std::string>& result) { return result ? *result : result.error().message; }

rc::Gen<std::string> made_of(std::vector<std::string> pieces) {
  return rc::gen::map(rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(std::move(pieces))),
                      [](const auto& chosen) { return std::accumulate(chosen.begin(), chosen.end(), std::string()); });
}

}  // namespace

TEST_CASE_METHOD(Scope, "every spelling of a variable is expanded, and the shell's other syntax is not") {
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {"${A} ${env:A} ${input:A} {{A}} {{ A }} $A/", "one one one one one one/"},
      {"${NONE:-two} ${EMPTY:-two} ${A:-two} ${NONE:-}.", "two two one ."},
      {"${NONE:-${A}} ${env:NONE:-http://h:1/x}", "one http://h:1/x"},
      {"${userHome}${/}${workspaceFolderBasename} ${workspaceFolder}", "/home/u/app /src/app"},
      {"${input:region}", "eu"},
      {"$NONE ?$top=1 $1 ${1} ${A%.*} {{.Names}} $", "$NONE ?$top=1 $1 ${1} ${A%.*} {{.Names}} $"},
      {"${NESTED}${EMPTY}", "${A}"},
      {"${NONE}", "The variable NONE is not set; the URL needs it."},
      {"{{none}}", "The variable none is not set; the URL needs it."},
      {"${input:api-key}", R"(The input "api-key" is not set; the URL needs it.)"},
      {"?api_key=${EMPTY}", "The variable EMPTY is empty; the URL needs it."},
      {"https://me:${EMPTY}@host", "The variable EMPTY is empty; the URL needs it."},
  }));
  const Json inputs = json_or_null(R"([{"id": "region", "default": "eu"}])");
  const auto variables =
      from({{"A", "one"}, {"EMPTY", ""}, {"NESTED", "${A}"}, {"HOME", "/home/u"}}).within("/src/app", list_at(inputs));
  CHECK(outcome(variables.expand(text, "the URL")) == expected);
}

TEST_CASE_METHOD(Scope, "a value is a secret by where it lands") {
  const auto [text, name, value, secret] = GENERATE(table<std::string, std::string, std::string, bool>({
      {"v1.${V}", "API_KEY", "walnut", true},
      {"https://me:${V}@host", "", "pe/can", true},
      {"https://host/?token=${V}", "", "almond", true},
      {"Authorization: Bearer ${V}", "", "cashew", true},
      {"${input:V}", "", "hazel", true},
      {"${V}", "STAGE", "production", false},
      {"https://token.example:${V}/mcp", "", "8080", false},
      {"${V} abc", "Authorization", "Bearer", false},
  }));
  const Json inputs = json_or_null(R"([{"id": "V", "password": true}])");
  REQUIRE(from({{"V", value}}).within("/", list_at(inputs)).expand_into(text, {.name = name}));
  CAPTURE(value);
  CHECK(is_masked(value) == secret);
}

TEST_CASE_METHOD(Scope, "--var beats a later env file, which beats an earlier one and the environment") {
  const TemporaryFolder folder;
  const std::vector files{folder.path() / "1.env", folder.path() / "2.env"};
  require(write_atomically(files[0], "A=first\nB=first\nC=first\n"));
  require(write_atomically(files[1], "A=second\nB=second\nE=${A}-${D}\nF='${A}'\nG=${NONE}\n"));
  Variables variables = from({{"C", "shell"}, {"D", "shell"}, {"G", "shell"}});
  require(variables.load(Texts{"A=x=y"}, files));
  CHECK(outcome(variables.expand("$A $B $C $D $E $F", "")) == "x=y second first shell x=y-shell ${A}");
  CHECK(contains(outcome(variables.expand("${G}", "")), "NONE is not set"));
  CHECK_FALSE(variables.load(Texts{"no-equals"}, {}));
}

TEST_CASE_METHOD(Scope, "a pinned argument is expanded, and is a secret if its name says so") {
  CHECK(from({{"P", "macadamia"}}).expand_argument("password", "{{P}}") == "macadamia");
  CHECK(is_masked("macadamia"));
  CHECK_FALSE(from({}).expand_argument("q", "${Q}"));
}

TEST_CASE("an env file is read as dotenv reads it") {
  const auto [line, value] = GENERATE(table<std::string, std::string>({
      {"# note\r\n\r\nexport K = a b  # why\r\n", "a b"},
      {"K=a#b=c", "a#b=c"},
      {"K= # none", ""},
      {R"(K="a\n\"b\" # c" # d)", "a\n\"b\" # c"},
      {R"(K='a\n')", R"(a\n)"},
      {"K=\"one\ntwo\"\r", "one\ntwo"},
  }));
  const auto read = require(parse_env(line, ".env"));
  REQUIRE(read.size() == 1);
  CHECK(read[0].name == "K");
  CHECK(read[0].value == value);
}

TEST_CASE("a bad line in an env file is named and not quoted") {
  const std::string line = GENERATE("hunter2", "K: hunter2", "K=\"hunter2", "K='a'hunter2", "K=“hunter2”");
  const auto read = parse_env("A=1\n" + line, ".env");
  REQUIRE_FALSE(read);
  CHECK(read.error().message.starts_with(".env:2: "));
  CHECK_FALSE(contains(read.error().message, "hunter2"));
}

TEST_CASE("TOML keeps its order, and its errors quote nothing") {
  CHECK(dump(require(parse_toml("[s.z]\nb = [1, true]\na = 1979-05-27\n[s.a]\nc.d = 'x'", "c.toml"))) ==
        R"({"s":{"z":{"b":[1,true],"a":"1979-05-27"},"a":{"c":{"d":"x"}}}})");
  for (const std::string line : {"k = trzzz", "k = 99999999999999999999999", "zzz = 1\nzzz = 2", R"(k = "\zzz")"}) {
    const std::string message = parse_toml(line, "c.toml").error().message;
    CAPTURE(message);
    CHECK(message.starts_with("c.toml:"));
    CHECK_FALSE((contains(message, "z'") || contains(message, "999")));
  }
  CHECK(contains(parse_toml(replace_all(std::string(100'000, 'a'), "a", "a.") + "a = 1", "").error().message, "128"));
}

TEST_CASE("properties of the readers") {
  check_property("a value in double quotes comes back", [] {
    const std::string value = *made_of({"a", " ", "#", "\"", "'", "\\", "\n", "=", "$", "é"});
    const std::string escaped = replace_all(replace_all(value, "\\", "\\\\"), "\"", "\\\"");
    RC_ASSERT(require(parse_env("K=\"" + escaped + "\"", "")).at(0).value == value);
  });
  check_property("a variable's value is never expanded again", [] {
    const std::string value = *made_of({"${", "{{", "}", "$", "V", ":-", " "});
    RC_ASSERT(Scope().from({{"V", value}}).expand("<${V}>", "").value() == "<" + value + ">");
  });
  check_property("no TOML error holds a word of the file", [] {
    const auto read =
        parse_toml(*made_of({"zzz", "=", "\"", "'", "[", "]", "{", "}", ".", ",", "\n", "1", " ", "t"}), "");
    if (!read) RC_ASSERT_FALSE(contains(read.error().message, "zz"));
  });
}
