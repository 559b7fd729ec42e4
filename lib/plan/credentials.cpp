// Decides which servers get -H and the OAuth flags. They must never reach an origin that they were not meant for.
#include "plan/steps.hpp"

namespace smoke {
namespace {

using auth::OAuthSettings;

constexpr std::string_view how_to_choose =
    "Select the servers of one origin with --only, or write the credential in the file as ${NAME}.";

/// Headers that open nothing, and so may go to every server.
bool is_harmless_header(const HeaderFlag& flag) {
  return !flag.is_credential &&
         one_of(lower(flag.header.name),
                {"accept-language", "b3", "request-id", "traceparent", "tracestate", "user-agent", "x-amzn-trace-id",
                 "x-cloud-trace-context", "x-correlation-id", "x-request-id", "x-ms-client-request-id"});
}

/// The settings that say which client we are, and whom we tell its secret.
bool disagree_on_client(const OAuthSettings& own, const OAuthSettings& flags) {
  constexpr std::array fields{&OAuthSettings::client_id,           &OAuthSettings::client_secret,
                              &OAuthSettings::private_key,         &OAuthSettings::issuer,
                              &OAuthSettings::client_metadata_url, &OAuthSettings::token_endpoint};
  return std::ranges::any_of(fields, [&](auto field) {
    return !(own.*field).empty() && !(flags.*field).empty() && own.*field != flags.*field;
  });
}

OAuthSettings laid_over(OAuthSettings own, const OAuthSettings& flags) {
  for (const auto field : auth::text_settings) {
    if (!(flags.*field).empty()) own.*field = flags.*field;
  }
  if (!flags.scopes.empty()) own.scopes = flags.scopes;
  own.client_credentials |= flags.client_credentials;
  return own;
}

void repeat_in_commands(ServerSpec& server, const Texts& words) {
  server.rerun.insert(std::ranges::find(server.rerun, "--"), words.begin(), words.end());
  append(server.login_command, words);
}

bool has_own_header(const ServerSpec& server, std::string_view name) {
  const auto* http = http_of(server.endpoint);
  return http != nullptr && find_field(http->headers, name);
}

/// These two return false if the flag would replace the entry's own credentials.
bool give_header(PlannedServer& planned, const HeaderFlag& flag) {
  Credentials& credentials = planned.credentials;
  const bool has_own_client = planned.server.credentials.oauth.value_or(OAuthSettings()) != OAuthSettings();
  const bool collides = has_own_header(planned.server, flag.header.name) ||
                        (iequals(flag.header.name, "Authorization") && has_own_client);
  if (collides && !is_harmless_header(flag)) return false;
  set_field(credentials.flag_headers, flag.header);
  repeat_in_commands(planned.server, {"--header", flag.written});
  if (!flag.is_credential) return true;
  credentials.names.push_back(flag.header.name);
  if (credentials.oauth == OAuthSettings()) credentials.oauth.reset();  // a refusal is then about this key
  return true;
}

bool give_oauth(PlannedServer& planned, const CredentialFlags& flags) {
  const OAuthSettings own = planned.server.credentials.oauth.value_or(OAuthSettings());
  if (disagree_on_client(own, flags.oauth) ||
      (own == OAuthSettings() && has_own_header(planned.server, "Authorization")))
    return false;
  planned.credentials.oauth = laid_over(own, flags.oauth);
  planned.credentials.uses_oauth_flags = true;
  repeat_in_commands(planned.server, flags.oauth_words);
  return true;
}

Texts origins_of(std::span<PlannedServer* const> servers) {
  std::set<std::string> origins;
  for (const PlannedServer* planned : servers) origins.insert(planned->credentials.origin);
  return {origins.begin(), origins.end()};
}

/// Gives one flag to those servers, and fails if none takes it.
Result<void> give(const std::string& flag, std::span<PlannedServer* const> servers, const auto& give_one) {
  if (servers.empty())
    return cannot_run(
        "{} has no URL to go to.\nA command takes its credentials from variables, and a server of the gateway from the "
        "gateway.",
        flag);
  size_t taken = 0;
  for (PlannedServer* planned : servers) {
    if (give_one(*planned)) {
      ++taken;
    } else {
      planned->server.findings.push_back(
          code::credentials_kept("{} was not used: its entry has credentials of its own.", flag));
    }
  }
  if (taken > 0) return {};
  return cannot_run(
      "{} would replace the credentials in the entry \"{}\".\nWrite ${{NAME}} in that entry, and give the value with "
      "--var or in the environment.",
      flag, servers.front()->server.identity.name);
}

/// A server names its own issuer, so a secret that went to two origins could go to two issuers.
Result<void> check_one_issuer(const OAuthSettings& oauth, const Texts& origins) {
  const bool has_secret = !oauth.client_secret.empty() || !oauth.private_key.empty();
  if (!has_secret || origins.size() < 2 || !oauth.issuer.empty() || !oauth.token_endpoint.empty()) return {};
  return cannot_run(
      "The client's secret could go to the issuers of several origins: {}.\nName its one issuer with --issuer, or test "
      "one origin at a time.",
      list_some(origins));
}

}  // namespace

Result<void> bind_credentials(Fleet& fleet, const CredentialFlags& flags) {
  // Those of every shard count, or a shard that holds only a vendor's server would send it our key.
  std::vector<PlannedServer*> remote;
  for (const size_t position : fleet.named) {
    if (!fleet.servers[position].credentials.origin.empty()) remote.push_back(&fleet.servers[position]);
  }
  const auto is_url = [](const PlannedServer& planned) { return planned.server.kind == SourceKind::url; };
  const bool names_urls = std::ranges::any_of(fleet.servers, is_url);
  std::vector<PlannedServer*> meant = remote;
  std::erase_if(meant, [&](const PlannedServer* planned) { return names_urls && !is_url(*planned); });
  const Texts origins = origins_of(meant);
  const auto check_one_origin = [&](const std::string& flag) -> Result<void> {
    if (names_urls || origins.size() < 2) return {};
    return cannot_run("{} would go to several origins: {}.\n{}", flag, list_some(origins), how_to_choose);
  };

  for (const HeaderFlag& header : flags.headers) {
    const std::string flag = "-H " + header.header.name;
    if (!is_harmless_header(header)) TRY(check_one_origin(flag));
    TRY(give(flag, is_harmless_header(header) ? remote : meant,
             [&](PlannedServer& planned) { return give_header(planned, header); }));
  }
  if (flags.oauth == OAuthSettings()) return {};
  const std::string flag = flags.oauth_words.empty() ? "An OAuth flag" : flags.oauth_words.front();
  TRY(check_one_origin(flag));
  TRY(check_one_issuer(flags.oauth, origins));
  return give(flag, meant, [&](PlannedServer& planned) { return give_oauth(planned, flags); });
}

}  // namespace smoke
