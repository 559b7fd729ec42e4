#include "cause/classifier.hpp"

#include "base/regex.hpp"
#include "base/table.hpp"
#include "support/test.hpp"

namespace smoke::cause {
namespace {

TEST_CASE("each example finds its own row") {
  const Json rows = load_table(
#include "signs.jsonc.inc"
  );
  const Regex failed(pattern_of(Cause::unknown, {Column::other_languages}));
  for (const Json& row : rows) {
    for (const std::string& example : texts_at(row, "examples")) {
      CAPTURE(example);
      CHECK(name_in(cause_names, diagnose(example).cause) == text_at(row, "cause"));
      CHECK(diagnose(example).hint == text_at(row, "hint"));
      if (!row.contains("hint")) CHECK(failed.matches(example));
    }
  }
}

TEST_CASE("a code counts before words, and a stack trace only if nothing else is known") {
  using enum Cause;
  const auto [text, cause] = GENERATE(table<std::string, Cause>({
      {"Authentication failed: connect ECONNREFUSED ::1:389", outage},
      {"Traceback (most recent call last):\n  File \"a.py\", line 1\nException: Invalid API key", credentials},
      {"Traceback (most recent call last):\n" + std::string(20'000, ' ') + "redis.exceptions.ConnectionError: 111",
       outage},
      {"Error: boom\n    at list (/srv/shop.js:10:3)", crash},
      {"ValueError: query must have 5 characters", bad_argument},
      {"No API key found", credentials},
      {"Failed to connect: password authentication failed", credentials},
      {"[VALIDATION_ERROR] Validation error: value is required", bad_argument},
      {"SHOP_URL environment variable is required", needs_setup},
      {"Order 401 was not found", unknown},
      {"Invalid page token", unknown},
      {"", unknown},
  }));
  CAPTURE(text.substr(0, 100));
  CHECK(diagnose(text).cause == cause);
}

TEST_CASE("an outage is found whatever stands around it") {
  check_property("by its code", [](const std::string& before, const std::string& after) {
    RC_ASSERT(diagnose(before + " ECONNREFUSED " + after).cause == Cause::outage);
  });
}

TEST_CASE("a log shows an outage, unless that is of something beside the work") {
  CHECK(outage_in_log("Listing\nError: getaddrinfo EAI_AGAIN dock") == "Error: getaddrinfo EAI_AGAIN dock");
  CHECK(outage_in_log("Failed query: select updated_at from boats\nconnect ECONNREFUSED"));
  CHECK(outage_in_log("Giving up after the last retry: connect ECONNREFUSED"));
  CHECK_FALSE(outage_in_log("Could not send telemetry: TypeError: fetch failed"));
  CHECK_FALSE(outage_in_log("Listed the boats; connection closed"));
}

}  // namespace
}  // namespace smoke::cause
