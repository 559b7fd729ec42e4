// Where servers come from: the gateway, a config file or the command line.
#pragma once

#include "auth/oauth.hpp"
#include "probe/probe.hpp"

namespace smoke {

struct NoAuth {};             ///< a command that is given no credentials
struct GivenCredentials {};   ///< the user's own, in the endpoint
struct SourceCredentials {};  ///< the source gets them when it prepares the server
/// OAuth is used only if the server asks for it.
using Auth = std::variant<NoAuth, GivenCredentials, SourceCredentials, auth::Settings>;

/// The same for one name in every run, whatever is masked in it.
std::string id_for(std::string_view stable_name);
/// What --only takes for that name.
std::string selector_for(std::string_view name);

/// Makes a finding of an exception, which must cost neither the cleanup, nor the other servers, nor the report.
void guarded(Findings& findings, const std::function<void()>& work);

class Source;

struct ServerSpec {
  std::string id;
  std::string name;
  std::string display_name;
  std::optional<mcp::Endpoint> endpoint;  ///< absent if preparing it will tell, or if the findings say why
  Auth auth;
  Clients own_clients;
  bool named_by_config = false;
  Terms terms;
  Findings findings;
  Texts rerun;  ///< the command that tests this server alone
  Source* source = nullptr;
};

struct Release {
  bool removed = false;   ///< a temporary install is gone
  bool vanished = false;  ///< another run removed what this one had adopted, so the server starts again
  Findings findings;
};

enum class Use { worked, failed };

/// A server that has been made ready.
struct Lease {
  std::optional<Target> target;        ///< absent if there is nothing to probe; the findings say why
  std::shared_ptr<auth::OAuth> oauth;  ///< the target's authorizer, if that is OAuth
  Classification classification = Classification::unknown;  ///< if unknown, the probe may tell
  Findings findings;
  std::string consent_link;
  /// For a lease with a link. Calls `once_listening`, then waits until consent has been given.
  std::function<Result<void>(Millis limit, const std::function<void()>& once_listening)> await_consent;
  /// Undoes what preparing did. Always called, even after an interrupt or an exception.
  std::function<Release(Use)> release = [](Use) { return Release{}; };
};

class Source {
 public:
  virtual ~Source() = default;

  virtual Result<std::vector<ServerSpec>> servers() = 0;
  /// Called on any thread, and again if the release says that the server vanished.
  virtual Lease prepare(const ServerSpec& server) = 0;
};

}  // namespace smoke
