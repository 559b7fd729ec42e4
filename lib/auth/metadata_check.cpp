#include "auth/metadata_check.hpp"

#include "base/codes.hpp"
#include "base/regex.hpp"
#include "clients/severity.hpp"

namespace smoke::auth {
namespace {

/// What the value of a field of metadata must be.
enum class Type { text, url, list };
/// In which kind of document the clients check a field.
enum class In { both, oauth, openid };

/// What the official clients demand of one field of metadata.
struct FieldRule {
  std::string_view name;
  Type type;
  bool is_required = false;
  In in = In::both;
};

constexpr auto field_rules = std::to_array<FieldRule>({
    {"issuer", Type::text, true},
    {"authorization_endpoint", Type::url, true},
    {"token_endpoint", Type::url, true},
    {"response_types_supported", Type::list, true},
    {"registration_endpoint", Type::url},
    {"scopes_supported", Type::list},
    {"response_modes_supported", Type::list},
    {"grant_types_supported", Type::list},
    {"token_endpoint_auth_methods_supported", Type::list},
    {"token_endpoint_auth_signing_alg_values_supported", Type::list},
    {"code_challenge_methods_supported", Type::list},
    {"service_documentation", Type::url, false, In::oauth},
    {"revocation_endpoint", Type::url, false, In::oauth},
    {"revocation_endpoint_auth_methods_supported", Type::list, false, In::oauth},
    {"introspection_endpoint", Type::text, false, In::oauth},
    {"introspection_endpoint_auth_methods_supported", Type::list, false, In::oauth},
    {"jwks_uri", Type::url, true, In::openid},
    {"subject_types_supported", Type::list, true, In::openid},
    {"id_token_signing_alg_values_supported", Type::list, true, In::openid},
    {"userinfo_endpoint", Type::url, false, In::openid},
    {"claims_supported", Type::list, false, In::openid},
});

bool is_of_type(const Json& value, Type type) {
  static const Regex absolute_url(R"(^[A-Za-z][\w+.-]*:\S)");
  if (type == Type::list) return value.is_array() && std::ranges::all_of(value, &Json::is_string);
  return value.is_string() && (type == Type::text || absolute_url.matches(view_at(value)));
}

/// Each of these makes both TypeScript clients throw before they open a browser.
Texts defects_of(const Provider& provider) {
  constexpr std::array<std::string_view, 3> type_names{"a string", "a URL", "a list of strings"};
  const Json& metadata = provider.metadata;
  Texts defects;
  // They drop such a document, and then look for the provider at the server's own origin.
  if (provider.resource_is_unnamed) defects.emplace_back("the protected resource's document lacks \"resource\"");
  for (const FieldRule& rule : field_rules) {
    if (rule.in == (provider.is_openid ? In::oauth : In::openid)) continue;
    if (!metadata.contains(rule.name)) {
      if (rule.is_required) defects.push_back(fmt::format("{} is missing", rule.name));
    } else if (!is_of_type(at(metadata, rule.name), rule.type)) {
      defects.push_back(fmt::format("{} is not {}", rule.name, name_in(type_names, rule.type)));
    }
  }
  for (const auto& [list, item] :
       {std::pair("response_types_supported", "code"), std::pair("code_challenge_methods_supported", "S256")}) {
    if (at(metadata, list).is_array() && !has(texts_at(metadata, list), item))
      defects.push_back(fmt::format("{} lacks \"{}\"", list, item));
  }
  return defects;
}

}  // namespace

Findings check_metadata(const Provider& provider, const OAuthSettings& settings) {
  using enum ClientKind;
  Findings findings;
  if (provider.metadata.is_null()) return findings;
  if (const Texts defects = defects_of(provider); !defects.empty()) {
    // Gemini CLI is built on the same SDK, but has its own OAuth code.
    findings.push_back(clients::with_impact(
        code::oauth_metadata_invalid(
            "In its OAuth metadata, {}. Claude Code, opencode and other TypeScript clients cannot begin a "
            "sign-in.",
            join(defects, ", and ")),
        {.stops = {claude_code, opencode, ts1, ts2}}));
  }
  if (!provider.metadata.contains("code_challenge_methods_supported")) {
    findings.push_back(clients::with_impact(
        code::oauth_pkce_unadvertised("The OAuth provider does not advertise PKCE, so ChatGPT refuses to sign in."),
        {.stops = {chatgpt}, .only_for_its_users = true}));
  }
  if (provider.registration_endpoint.empty() && !provider.takes_metadata_documents && settings.client_id.empty())
    findings.push_back(
        code::oauth_registration_missing("The OAuth provider does not let clients register themselves."));
  return findings;
}

}  // namespace smoke::auth
