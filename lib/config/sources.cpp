#include "config/sources.hpp"

#include "config/endpoints.hpp"

namespace smoke::config {
namespace {

using Specs = std::vector<ServerSpec>;

class DirectSource : public Source {
 public:
  /// `operands` are the words that name the source on a command line.
  DirectSource(std::function<Result<Specs>()> read, Texts operands, Credentials credentials,
               std::shared_ptr<Common> common)
      : read_(std::move(read)), operands_(std::move(operands)), credentials_(credentials), common_(std::move(common)) {}

  Result<Specs> servers() override {
    Specs servers = TRY(read_());
    for (ServerSpec& server : servers) {
      if (credentials_ == Credentials::also_common)
        TRY(lay_over(server, common_->headers, common_->oauth, common_->variables));
      if (auto* http = http_of(server.endpoint); http != nullptr && common_->transport)
        http->transport = common_->transport;
      if (server.display_name.empty()) server.display_name = server.name;
      server.rerun = command_for(server, {"mcp-smoke"}, common_->repeated.to_test);
    }
    return servers;
  }

  Lease prepare(const ServerSpec& server) override {
    Lease lease{.findings = server.findings};
    auto endpoint = server.endpoint;
    if (!endpoint) return lease;
    bool has_credentials = std::holds_alternative<GivenCredentials>(server.auth);
    if (const auto* settings = std::get_if<auth::Settings>(&server.auth)) {
      mcp::HttpEndpoint& http = *http_of(endpoint);
      has_credentials = may_carry_key(http);
      http.authorizer = lease.oauth = std::make_shared<auth::OAuth>(
          http.url, *settings, command_for(server, {"mcp-smoke", "login"}, common_->repeated.to_sign_in),
          common_->oauth_context);
    }
    lease.target = Target{std::move(*endpoint), server.name, server.named_by_config, has_credentials, server.terms};
    return lease;
  }

 private:
  Texts command_for(const ServerSpec& server, Texts command, Texts flags) const {
    if (credentials_ == Credentials::also_common) append(flags, common_->repeated.credentials);
    append(command, operands_);
    if (server.named_by_config) append(command, Texts{"--only", selector_for(server.name)});
    command.insert(std::ranges::find(command, "--"), flags.begin(), flags.end());
    return command;
  }

  std::function<Result<Specs>()> read_;
  Texts operands_;
  Credentials credentials_;
  std::shared_ptr<Common> common_;
};

Specs alone(ServerSpec server) { return {std::move(server)}; }

}  // namespace

std::shared_ptr<Source> file_source(const std::string& file, Credentials credentials, std::shared_ptr<Common> common) {
  const auto read = [file, common] {
    return read_config_file(file, common->variables, common->given_limits).map([](Config config) {
      return std::move(config.servers);
    });
  };
  return std::make_shared<DirectSource>(read, Texts{file}, credentials, std::move(common));
}

std::shared_ptr<Source> url_source(const std::string& url, std::shared_ptr<Common> common) {
  const auto read = [url, common] { return spec_for_url(url, common->variables).map(alone); };
  return std::make_shared<DirectSource>(read, Texts{url}, Credentials::also_common, std::move(common));
}

std::shared_ptr<Source> command_source(const Texts& argv, std::shared_ptr<Common> common) {
  const auto read = [argv, common] { return spec_for_command(argv, common->variables).map(alone); };
  Texts operands{"--"};
  append(operands, argv);
  return std::make_shared<DirectSource>(read, operands, Credentials::own, std::move(common));
}

}  // namespace smoke::config
