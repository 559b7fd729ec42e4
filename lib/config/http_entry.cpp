#include "base/codes.hpp"
#include "base/credentials.hpp"
#include "base/regex.hpp"
#include "config/endpoints.hpp"

namespace smoke::config {
namespace {

/// Codex names the variable where other clients write ${NAME}. People paste the token there by mistake.
Result<std::string> reference_to(const std::string& variable, std::string_view field, const Variables& variables) {
  static const Regex name(R"(^(?:[A-Z_][A-Z\d_]*|[A-Za-z_]+\d{0,2})\z)");
  if (variables.all().contains(variable) || name.matches(variable)) return fmt::format("${{{}}}", variable);
  return fail(code::entry_invalid("The field \"{}\" must hold the name of a variable.", field));
}

/// The error leaves out the file's name, in case the secret itself was written in its place.
Result<std::string> read_secret(const Path& file, std::string_view field) {
  std::string secret(trim(read_text(file).value_or("")));
  if (secret.empty()) return fail(code::entry_invalid("The file that \"{}\" names is unreadable or empty.", field));
  return secret;
}

Result<std::vector<std::string>> read_scopes(const FieldReader& fields, std::string_view key) {
  if (!fields[key].is_array()) return split(replace_all(TRY(fields.text(key)), ",", " "), ' ');
  auto scopes = TRY(fields.list(key));
  for (std::string& scope : scopes) scope = TRY(fields.variables().expand(scope, fmt::format("the field \"{}\"", key)));
  return scopes;
}

/// Empty if there is none.
Result<std::string> read_port(const FieldReader& fields, std::string_view key) {
  std::string port = TRY(fields.text(key));
  if (const int64_t number = integer(port).value_or(0); port.empty() || (number >= 1 && number <= 65535)) return port;
  return fail(code::entry_invalid("The field \"{}\" must be a port.", key));
}

Result<auth::OAuthSettings> read_oauth(const FieldReader& fields) {
  using auth::OAuthSettings;
  static constexpr std::array<std::pair<std::string_view, std::string OAuthSettings::*>, 11> texts{{
      {"clientId", &OAuthSettings::client_id},
      {"clientSecret", &OAuthSettings::client_secret},
      {"keyId", &OAuthSettings::key_id},
      {"clientMetadataUrl", &OAuthSettings::client_metadata_url},
      {"redirectUri", &OAuthSettings::redirect_uri},
      {"resource", &OAuthSettings::resource},
      {"issuer", &OAuthSettings::issuer},
      {"authorizationEndpoint", &OAuthSettings::authorization_endpoint},
      {"authorizationUrl", &OAuthSettings::authorization_endpoint},
      {"tokenEndpoint", &OAuthSettings::token_endpoint},
      {"tokenUrl", &OAuthSettings::token_endpoint},
  }};
  static constexpr std::array<std::pair<std::string_view, std::string OAuthSettings::*>, 2> files{
      {{"clientSecretFile", &OAuthSettings::client_secret}, {"privateKeyFile", &OAuthSettings::private_key}}};

  if (const Json& block = fields["oauth"]; !block.is_null() && !block.is_object() && !block.is_boolean()) {
    return fail(code::entry_invalid("The field \"oauth\" must be an object."));
  }
  const FieldReader block = fields.nested(fields["oauth"].is_null() ? "auth" : "oauth");  // `auth` is Cursor's
  OAuthSettings settings;
  for (const auto& [key, setting] : texts) {
    if ((settings.*setting).empty()) settings.*setting = TRY(block.text(key));
  }
  for (const auto& [key, setting] : files) {
    if (const Path file = TRY(block.path(key)); !file.empty()) settings.*setting = TRY(read_secret(file, key));
  }
  fields.variables().secrets().add(settings.client_secret);

  // Codex and Copilot CLI keep theirs beside the URL.
  if (settings.resource.empty()) settings.resource = TRY(fields.text("oauth_resource"));
  settings.scopes = TRY(read_scopes(block, block.first_of({"scopes", "scope"})));
  if (settings.scopes.empty())
    settings.scopes = TRY(read_scopes(fields, fields["oauthScopes"].is_null() ? "scopes" : "oauthScopes"));

  // A registered client allows only its own program's redirect: Copilot CLI's has no path, and Claude Code's a name.
  if (const std::string id = TRY(fields.text("oauthClientId")); !id.empty() && settings.client_id.empty()) {
    settings.client_id = id;
    settings.redirect_path = "/";
  }
  if (const auto port = TRY(read_port(fields.nested("auth"), "redirectPort"));
      !port.empty() && settings.redirect_uri.empty())
    settings.redirect_uri = fmt::format("http://127.0.0.1:{}/", port);
  if (const auto port = TRY(read_port(block, "callbackPort")); !port.empty() && settings.redirect_uri.empty())
    settings.redirect_uri = fmt::format("http://localhost:{}/callback", port);

  const std::string grant = TRY(block.text("grant"));
  if (!one_of(grant, {"", "authorization_code", "client_credentials"})) {
    return fail(code::entry_invalid("The field \"grant\" must be authorization_code or client_credentials."));
  }
  settings.client_credentials = (grant.empty() ? TRY(fields.text("oauthGrantType")) : grant) == "client_credentials";
  return settings;
}

}  // namespace

Result<std::optional<Field>> expand_header(const Field& written, const Variables& variables) {
  const std::string& name = written.name;
  if (!net::is_valid_header({name, ""})) {
    // It may be a whole header line, so it is not quoted.
    return fail(code::entry_invalid("A header's name is empty, or holds a space, a colon or the like."));
  }
  const Placement place{.description = "the header " + name, .name = name, .is_header = true};
  const std::string value = TRY(variables.expand_into(written.value, place));
  if (!net::is_valid_header({name, value})) return fail(code::entry_invalid("The header {} has a line break.", name));
  if (names_credential(name) && one_of(lower(trim(value)), {"", "basic", "bearer"})) {
    if (contains(written.value, ":-}")) return std::nullopt;  // ${KEY:-} says that the key is optional
    return fail(code::variable_unset("The header {} has an empty credential, as from an unset variable.", name));
  }
  const auto is_odd = [&](unsigned char c) { return (c < ' ' && c != '\t') || (c > '~' && names_credential(name)); };
  if (std::ranges::any_of(value, is_odd)) {
    return fail(code::entry_invalid("The header {} has an invisible or non-ASCII character.", name)
                    .with_hint("Type it again: text copied from a page can bring no-break spaces or curly quotes."));
  }
  variables.secrets().add(secrets_in_header(name, trim(value)));
  return Field{name, std::string(trim(value))};
}

bool is_credential_header(const Field& written) {
  static const Regex variable(R"([${]\{?(?:\w+:(?!-)|\s*+secrets\.)?\s*+([A-Za-z_][\w.-]*+))");
  return declares_credential(written.name) ||
         std::ranges::any_of(variable.find_all(written.value),
                             [](const auto& match) { return names_credential(match[1]); });
}

std::string_view url_key_of(const FieldReader& fields) {
  return fields.first_of({"httpUrl", "url", "serverUrl", "uri"});
}

Result<net::Url> read_url(const FieldReader& fields) {
  const std::string address(trim(TRY(fields.text(url_key_of(fields)))));
  fields.variables().secrets().add(secrets_in_url(address));
  fields.variables().secrets().add(opaque_parts(address, fields.name()));
  const auto url = net::Url::parse(address);
  if (!url)
    return fail(code::entry_invalid("The field \"{}\" is not a valid http:// or https:// URL.", url_key_of(fields)));
  return *url;
}

Credentials credentials_at(const net::Url& url) {
  // Azure Functions calls its key "code", and Google's APIs call theirs "key".
  const auto is_key = [](const Field& field) {
    return declares_credential(field.name) || one_of(lower(field.name), {"code", "key", "sig"});
  };
  if (url.has_user_info || std::ranges::any_of(net::form_decode(url.query), is_key))
    return {.origin = url.origin(), .names = {std::string(credential_in_url)}};
  return {.origin = url.origin(), .oauth = auth::OAuthSettings()};
}

Result<ServerSpec> read_http(const FieldReader& fields) {
  mcp::HttpEndpoint endpoint{.url = TRY(read_url(fields))};
  Credentials credentials = credentials_at(endpoint.url);
  const auto add = [&](const Field& written, const Variables& variables) -> Result<void> {
    const auto header = TRY(expand_header(written, variables));
    if (header) set_field(endpoint.headers, *header);
    if (header && is_credential_header(written)) credentials.names.push_back(header->name);
    return {};
  };

  Fields written = TRY(fields.map("headers"));
  append(written, TRY(fields.map("http_headers")));
  append(written, TRY(fields.nested("requestOptions").map("headers")));  // Continue's
  Fields by_variable;
  for (const auto& [name, variable] : TRY(fields.map("env_http_headers"))) {
    const std::string reference = TRY(reference_to(variable, "env_http_headers", fields.variables()));
    by_variable.push_back({name, reference});
  }
  if (!fields["bearer_token_env_var"].is_null()) {
    const std::string variable = TRY(fields.text("bearer_token_env_var"));
    const std::string reference = TRY(reference_to(variable, "bearer_token_env_var", fields.variables()));
    by_variable.push_back({"Authorization", "Bearer " + reference});
  }
  // Mistral Vibe's, which its newer versions keep under "auth". An entry's own header of that name wins.
  const FieldReader key = fields["auth"].contains("api_key_env") ? fields.nested("auth") : fields;
  if (const std::string variable = TRY(key.text("api_key_env")); !variable.empty()) {
    const std::string name = key["api_key_header"].is_null() ? "Authorization" : TRY(key.text("api_key_header"));
    const std::string form = key["api_key_format"].is_null() ? "Bearer {token}" : TRY(key.written("api_key_format"));
    const std::string reference = TRY(reference_to(variable, "api_key_env", fields.variables()));
    if (!find_field(written, name))
      by_variable.push_back({name, contains(form, "{token}") ? replace_all(form, "{token}", reference) : reference});
  }
  for (const Field& header : written) TRY(add(header, fields.variables()));
  // These references are of our making, so they are no spelling of the file's.
  for (const Field& header : by_variable) TRY(add(header, fields.variables().unrecorded()));

  // An entry that has a key and says nothing of OAuth means the key, so a refusal is about that.
  credentials.oauth = fields["oauth"] == false ? std::nullopt : std::optional(TRY(read_oauth(fields)));
  if (!credentials.names.empty() && credentials.oauth == auth::OAuthSettings()) credentials.oauth.reset();
  return ServerSpec{.endpoint = std::move(endpoint), .credentials = std::move(credentials)};
}

}  // namespace smoke::config
