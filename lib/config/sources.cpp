#include "config/sources.hpp"

#include "identity/matching.hpp"
#include "plan/plan.hpp"

namespace smoke::config {
namespace {

using Specs = std::vector<ServerSpec>;

/// A config file, a URL or a command. Its servers need nothing to be set up or removed.
class DirectSource : public Source {
 public:
  /// `operands` are the words that name the source on a command line.
  DirectSource(std::function<Result<Specs>()> read, Texts operands, std::shared_ptr<SharedSettings> shared)
      : read_(std::move(read)), operands_(std::move(operands)), shared_(std::move(shared)) {}

  Result<Specs> servers() override {
    Specs servers = TRY(read_());
    for (ServerSpec& server : servers) {
      if (auto* http = http_of(server.endpoint); http != nullptr && shared_->transport)
        http->transport = shared_->transport;
      server.rerun = command_for(server, {"mcp-smoke"}, shared_->repeated.to_test);
      server.login_command = command_for(server, {"mcp-smoke", "login"}, shared_->repeated.to_sign_in);
    }
    return servers;
  }

  Result<Forecast> forecast(const PlannedServer& planned) override {
    const auto* http = http_of(planned.server.endpoint);
    const auto& oauth = planned.credentials.oauth;
    if (http == nullptr || !oauth || oauth->client_credentials) return {};
    const bool is_stored = auth::OAuth(http->url, *oauth, {}, shared_->oauth_context).has_credentials();
    return Forecast{
        .credentials = {is_stored ? "the stored sign-in" : "a sign-in with `login`, if the server asks for one"}};
  }

  Lease prepare(const PlannedServer& planned) override {
    const auto& [server, credentials] = std::tie(planned.server, planned.credentials);
    Lease lease{.endpoint = server.endpoint, .findings = server.findings};
    auto* http = http_of(lease.endpoint);
    if (http == nullptr) return lease;
    for (const Field& header : credentials.flag_headers) set_field(http->headers, header);
    if (credentials.oauth)
      http->authorizer = lease.oauth =
          std::make_shared<auth::OAuth>(http->url, *credentials.oauth, server.login_command, shared_->oauth_context);
    return lease;
  }

 private:
  Texts command_for(const ServerSpec& server, Texts command, const Texts& flags) const {
    append(command, operands_);
    if (server.kind == SourceKind::config_file) append(command, Texts{"--only", selector_for(server.identity.name)});
    command.insert(std::ranges::find(command, "--"), flags.begin(), flags.end());
    return command;
  }

  std::function<Result<Specs>()> read_;
  Texts operands_;
  std::shared_ptr<SharedSettings> shared_;
};

Specs alone(ServerSpec server) { return {std::move(server)}; }

}  // namespace

std::shared_ptr<Source> file_source(const std::string& file, std::shared_ptr<SharedSettings> shared) {
  const auto read = [file, shared] {
    return read_config_file(file, shared->variables, shared->given_limits).map([](Config config) {
      return std::move(config.servers);
    });
  };
  return std::make_shared<DirectSource>(read, Texts{file}, std::move(shared));
}

std::shared_ptr<Source> url_source(const std::string& url, std::shared_ptr<SharedSettings> shared) {
  const auto read = [url, shared] { return spec_for_url(url, shared->variables).map(alone); };
  return std::make_shared<DirectSource>(read, Texts{url}, std::move(shared));
}

std::shared_ptr<Source> command_source(const Texts& argv, std::shared_ptr<SharedSettings> shared) {
  const auto read = [argv, shared] { return spec_for_command(argv, shared->variables).map(alone); };
  Texts operands{"--"};
  append(operands, argv);
  return std::make_shared<DirectSource>(read, operands, std::move(shared));
}

}  // namespace smoke::config
