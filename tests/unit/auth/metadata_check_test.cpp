#include "auth/metadata_check.hpp"

#include "clients/severity.hpp"
#include "support/test.hpp"

namespace smoke::auth {
namespace {

Findings findings_with(std::string_view change, const OAuthSettings& settings = {}) {
  Json metadata = json_or_null(R"({"issuer": "https://id.test", "authorization_endpoint": "https://id.test/a",
    "token_endpoint": "https://id.test/t", "registration_endpoint": "https://id.test/r",
    "response_types_supported": ["code"], "code_challenge_methods_supported": ["S256"]})");
  metadata.merge_patch(json_or_null(change));
  return check_metadata({.registration_endpoint = text_at(metadata, "registration_endpoint"), .metadata = metadata},
                        settings);
}

Effect severity_for(const Finding& finding, ClientKind client) {
  return clients::severity_of(finding.impact.value(), {{client}, {client}});
}

TEST_CASE("what stops the TypeScript clients warns, and fails for a client that it stops") {
  CHECK(findings_with("{}").empty());
  const Findings found =
      findings_with(GENERATE(R"({"response_types_supported": null})", R"({"response_types_supported": ["token"]})",
                             R"({"code_challenge_methods_supported": []})", R"({"scopes_supported": "read"})",
                             R"({"revocation_endpoint": ""})"));
  REQUIRE(found.size() == 1);
  CHECK((found[0].is(code::oauth_metadata_invalid) && found[0].effect == Effect::warning));
  CHECK(severity_for(found[0], ClientKind::claude_code) == Effect::failure);
  CHECK(severity_for(found[0], ClientKind::gemini) == Effect::warning);
}

TEST_CASE("what healthy providers leave out is a note") {
  const Finding no_pkce = findings_with(R"({"code_challenge_methods_supported": null})").at(0);
  CHECK(no_pkce.effect == Effect::note);
  CHECK(severity_for(no_pkce, ClientKind::chatgpt) == Effect::failure);
  CHECK(findings_with(R"({"registration_endpoint": null})").at(0).is(code::oauth_registration_missing));
  CHECK(findings_with(R"({"registration_endpoint": null})", {.client_id = "app"}).empty());
}

}  // namespace
}  // namespace smoke::auth
