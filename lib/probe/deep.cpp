// --deep: read-only steps for whatever else the server advertises.
#include "base/codes.hpp"
#include "base/credentials.hpp"
#include "base/regex.hpp"
#include "probe/offers.hpp"

namespace smoke {

/// Its preview would put the secret in the report.
bool may_hold_secrets(const Json& resource) {
  static const Regex hidden_file(R"([/\\ ]\.\w)");
  const std::string names = text_at(resource, "uri") + " " + text_at(resource, "name");
  return hidden_file.matches(names) || std::ranges::any_of(words(names), [](const std::string& word) {
           return names_credential(word) ||
                  one_of(word, {"cnf", "env", "environment", "kubeconfig", "netrc", "npmrc", "passwords", "pem",
                                "pgpass", "rsa", "ssh", "tfstate", "tfvars", "tokens"});
         });
}

namespace {

/// Runs the checks of --deep on one session.
class DeepProbe {
 public:
  explicit DeepProbe(Session& session) : session_(session), client_(session.client) {}

  void run() {
    const mcp::ServerInfo& server = client_.server();
    // The stateless revision has neither ping nor logging/setLevel.
    if (!client_.is_stateless()) ask(StepKind::ping, "ping", {});
    read_offers(session_);
    // A server that others use may have one level for them all.
    if (server.offers("logging") && !client_.is_stateless() && server.transport == mcp::TransportKind::stdio)
      ask(StepKind::logging_set_level, "logging/setLevel", {{"level", "info"}});
  }

 private:
  /// Does nothing once the connection itself has failed. A method that is missing is only a warning.
  void step(StepKind kind, const std::function<Result<void>(Step&)>& action) {
    if (session_.connection_failed()) return;
    session_.step(kind, [&](Step& made) -> Result<void> {
      auto outcome = action(made);
      if (outcome || !outcome.error().evidence.has_rpc_code(mcp::rpc_code::method_not_found)) return outcome;
      return fail(code::method_missing("A method that it should have is missing. {}", outcome.error().message));
    });
  }

  void ask(StepKind kind, const std::string& method, const Json& params) {
    step(kind, [&](Step&) { return client_.request({method, params}).map([](const Json&) {}); });
  }

  Session& session_;
  mcp::Client& client_;
};

}  // namespace

void probe_deeply(Session& session) { DeepProbe(session).run(); }

}  // namespace smoke
