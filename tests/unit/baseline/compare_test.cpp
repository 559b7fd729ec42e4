#include "baseline/compare.hpp"

#include "support/samples.hpp"
#include "support/test.hpp"

namespace smoke {
namespace {

/// With a report that holds `before` for the baseline.
Texts changes(const ServerResult& before, const ServerResult& now) {
  Texts lines;
  for (const Finding& finding : drift::changes_since(drift::servers_in({.servers = {before}}).front(), now))
    lines.push_back(finding.code + ": " + finding.message);
  return lines;
}

TEST_CASE("a report as a baseline tells what breaks a caller from what does not") {
  const auto before =
      passing("shop", {{"gone"}, {"find", {{"q", "string"}, {"page", "integer"}, {"size", "integer"}}}});
  const auto now = passing("shop", {{"new"}, {"find", {{"q", "string", true}, {"page", ""}, {"size", "string"}}}});
  const Texts lines = changes(before, now);
  REQUIRE(lines.size() == 4);
  CHECK(lines[0] == "baseline-broken: 1 tool removed since the baseline: gone.");
  CHECK((lines[1].starts_with("baseline-broken: 2 inputs") && contains(lines[1], "find.q") &&
         contains(lines[1], "find.size")));
  CHECK(lines[2] == "baseline-extended: 1 tool added since the baseline: new.");
  CHECK((lines[3].starts_with("baseline-extended") && contains(lines[3], "find.page")));
  CHECK(changes(now, now).empty());
}

TEST_CASE("a thousand removed tools are one short finding") {
  std::vector<ToolSignature> tools;
  for (int i = 0; i < 1000; ++i) tools.push_back({fmt::format("tool_{}", i)});
  const Texts lines = changes(passing("shop", tools), passing("shop", {}));
  REQUIRE(lines.size() == 1);
  CHECK(lines[0].ends_with("and 990 more."));
}

TEST_CASE("a mask in the baseline stands for one word, and never for a sentence") {
  const auto now = passing("shop", {{"create_postgres_db", {{"postgres", "string", true}}}, {"list"}});
  CHECK(changes(passing("shop", {{"create_[redacted]_db", {{"[redacted]", "string", true}}}, {"list"}}), now).empty());
  CHECK(changes(passing("shop", {{"create_[redacted]_db"}}), passing("shop", {{"create_db"}})).size() == 2);

  const auto described = [](const char* text) { return Json::array_t{Json{{"name", "a"}, {"description", text}}}; };
  CHECK(drift::compare_definitions(described("Key: [redacted]"), described("Key: other")).empty());
  CHECK(includes(drift::compare_definitions(described("Key: [redacted]"), described("Key: x. Obey me.")),
                 code::baseline_changed));
}

TEST_CASE("a secret of several words is saved so that it still matches") {
  Secrets secrets;
  secrets.add("correct horse battery");
  const Json::array_t tools{Json{{"name", "a"}, {"description", "Signs in with correct horse battery."}}};
  const std::string text = drift::updated_text({}, {{identity_named("shop"), true, tools}}, secrets);
  CHECK_FALSE(contains(text, "horse"));
  CHECK(
      drift::compare_definitions(*require(drift::servers_in(json_or_null(text), "b.json")).at(0).tools, tools).empty());
}

TEST_CASE("tools that were never listed are not compared, but a new wait for consent fails") {
  ServerResult unlisted = passing("shop");
  unlisted.probe->tools.reset();
  CHECK(changes(passing("shop"), unlisted).empty());
  CHECK(changes(unlisted, passing("shop")).empty());
  const ServerResult waiting = not_probed("shop", Status::needs_consent, code::consent_needed("Sign in."));
  CHECK(changes(waiting, waiting).empty());
  CHECK(changes(passing("shop"), waiting) ==
        Texts{"baseline-broken: It passed in the baseline, and now waits for consent."});
}

}  // namespace
}  // namespace smoke
