#include "auth/vault.hpp"

#include "base/codes.hpp"
#include "base/encoding.hpp"

namespace smoke::auth {
namespace {

constexpr int format_version = 1;

Path default_file() {
  if (const auto named = environment("MCP_SMOKE_VAULT"); !named.empty()) return named;
  const Path state = environment(on_windows ? "LOCALAPPDATA" : "XDG_STATE_HOME");
  if (state.is_absolute()) return state / "mcp-smoke" / "vault.json";
  const auto home = home_folder();
  return home ? *home / ".local" / "state" / "mcp-smoke" / "vault.json" : Path();
}

Json write_grant(const Grant& grant) {
  return {{"server", grant.server},
          {"resource", grant.resource},
          {"issuer", grant.issuer},
          {"tokenEndpoint", grant.token_endpoint},
          {"revocationEndpoint", grant.revocation_endpoint},
          {"clientId", grant.client.id},
          {"clientSecret", grant.client.secret},
          {"clientAuth", name_of(grant.client.method)},
          {"repeatsClientId", grant.client.repeats_id},
          {"clientIsGiven", grant.client.is_given},
          {"scopes", grant.scopes},
          {"accessToken", grant.access_token},
          {"refreshToken", grant.refresh_token},
          {"renewAt", grant.renew_at}};
}

Grant read_grant(const Json& saved, Secrets& secrets) {
  const auto secret = [&](std::string_view name) {
    secrets.add(text_at(saved, name));
    return text_at(saved, name);
  };
  return {.server = text_at(saved, "server"),
          .resource = text_at(saved, "resource"),
          .issuer = text_at(saved, "issuer"),
          .token_endpoint = text_at(saved, "tokenEndpoint"),
          .revocation_endpoint = text_at(saved, "revocationEndpoint"),
          .client = {text_at(saved, "clientId"), secret("clientSecret"),
                     named_in<ClientAuth>(client_auth_names, text_at(saved, "clientAuth")).value_or(ClientAuth::none),
                     at(saved, "repeatsClientId") == true, at(saved, "clientIsGiven") == true},
          .scopes = texts_at(saved, "scopes"),
          .access_token = secret("accessToken"),
          .refresh_token = secret("refreshToken"),
          .renew_at = integer(at(saved, "renewAt")).value_or(0)};
}

}  // namespace

Vault::Vault(Run& run) : run_(run), file_(default_file()) {
  const std::string passphrase = environment("MCP_SMOKE_VAULT_KEY");
  run.secrets.add(passphrase);
  if (!passphrase.empty()) cipher_.emplace(passphrase);
}

std::string Vault::key_for(const net::Url& server) {
  return server.origin() + net::without_slash(server.path) + (server.query.empty() ? "" : "?" + server.query);
}

Path Vault::refresh_lock(const std::string& server) const {
  return fmt::format("{}.{}.lock", file_.string(), hex(sha256(server).substr(0, 6)));
}

Result<void> Vault::read() {
  grants_.clear();
  // A home that we may not even look into holds nothing of ours.
  if (std::error_code unreachable; !exists(file_, unreachable)) return {};
  const auto unusable = [&](std::string_view why, std::string hint) {
    return fail(
        code::vault_unusable("The vault {} {}. It was left as it is.", file_.string(), why).with_hint(std::move(hint)));
  };
  Json content = json_or_null(TRY(read_text(file_)));
  if (integer(at(content, "version")) > format_version)
    return unusable("is from a newer mcp-smoke", "Update mcp-smoke.");
  if (content.contains("encrypted")) {
    if (!cipher_) return unusable("is encrypted", "Set MCP_SMOKE_VAULT_KEY.");
    const auto plain = cipher_->open(at(content, "encrypted"));
    if (!plain) return unusable("does not open with this key, or is damaged", "Check MCP_SMOKE_VAULT_KEY.");
    content = json_or_null(*plain);
  }
  const auto is_whole = [](const Json& saved) {
    return !text_at(saved, "server").empty() && !text_at(saved, "accessToken").empty();
  };
  if (at(content, "version") != format_version || !at(content, "grants").is_array() ||
      !std::ranges::all_of(at(content, "grants"), is_whole)) {
    return unusable("is damaged", std::string(code::vault_unusable.hint));
  }
  for (const Json& saved : list_at(content, "grants"))
    grants_[text_at(saved, "server")] = read_grant(saved, run_.secrets);
  return {};
}

Result<void> Vault::reload() {
  const std::scoped_lock lock(mutex_);
  return read();
}

Result<void> Vault::check_readable() {
  const std::scoped_lock lock(mutex_);
  if (!first_read_ && !first_read_.emplace(read()))
    run_.console.warn("{} No stored token is used.", first_read_->error().message);
  return *first_read_;
}

std::optional<Grant> Vault::find(const std::string& server) {
  if (!check_readable()) return std::nullopt;
  const std::scoped_lock lock(mutex_);
  const auto found = grants_.find(server);
  return found == grants_.end() ? std::nullopt : std::optional(found->second);
}

Result<void> Vault::change(const std::function<void()>& edit) {
  if (file_.empty()) {
    return fail(code::vault_unusable("There is nowhere to keep the tokens, since {} is not set.", home_variable)
                    .with_hint(fmt::format("Set {}, or name a file in MCP_SMOKE_VAULT.", home_variable)));
  }
  const std::scoped_lock lock(mutex_);
  return with_lock(file_.string() + ".lock", 30s, [&]() -> Result<void> {
    TRY(read());
    edit();
    Json content{{"version", format_version}, {"grants", Json::array()}};
    for (const auto& [server, grant] : grants_) content["grants"].push_back(write_grant(grant));
    if (cipher_) content = {{"version", format_version}, {"encrypted", cipher_->seal(dump(content))}};
    return write_atomically(file_, dump_pretty(content) + "\n");
  });
}

Result<void> Vault::store(const Grant& grant) {
  return change([&] { grants_[grant.server] = grant; });
}

Result<void> Vault::check_writable() {
  return change([] {});
}

Result<void> Vault::forget(const std::string& server) {
  return change([&] { grants_.erase(server); });
}

}  // namespace smoke::auth
