// One probe's connection and its record of steps, shared by the files that carry those steps out.
#pragma once

#include "probe/probe.hpp"
#include "safe_tools/results.hpp"

namespace smoke {

/// A call that worked, kept so that an app can have its result without a second call.
struct AnsweredCall {
  safe_tools::Call call;
  Json result;
};

/// The state of one probe while it runs.
class Session : public mcp::Context {
 public:
  Session(const Target& probed, const ProbeOptions& settings, mcp::ClientOptions client_options,
          const mcp::Context& context)
      : Context(context),
        target(probed),
        options(settings),
        calls(probed.calls),
        expectations(probed.expectations),
        client(settings.route(probed.endpoint, context), std::move(client_options), context) {}

  /// Times `action`, and gives the step what was noted meanwhile. A fault that is only a warning or a note skips the
  /// step. An action that finds fault with a usable reply sets the step's ending to `answered`. True if none ended it.
  bool step(StepKind kind, const std::function<Result<void>(Step&)>& action);

  /// Ends that expectation, if the plan has it, as the latest step ended.
  void settle(Expectation::Kind kind, size_t index = 0);

  /// Whether a step got no answer at all, so that later ones would only wait in vain.
  bool connection_failed() const;
  /// For another connection to the server, which need not negotiate again.
  mcp::ClientOptions options_to_reconnect() const;

  const Target& target;
  const ProbeOptions& options;
  safe_tools::CallPolicy calls;  ///< these two are the target's, with what the handshake adds
  Expectations expectations;
  mcp::Client client;
  ProbeResult result;
  std::vector<safe_tools::Tool> tools;
  size_t tool_pages = 0;
  std::set<std::string> called;
  Texts unmatched_never;  ///< the user's patterns that fit nothing that has been listed so far
  std::vector<safe_tools::Call> worked;
  std::vector<AnsweredCall> answered;    ///< under --render
  std::optional<std::string> follow_up;  ///< a better tool to call, once the first call has shown an identifier
  safe_tools::Identifiers identifiers;   ///< for that, and under --all
  safe_tools::Appraisal last_appraisal;  ///< of the last result that did not set isError
  std::optional<Finding> last_fault;
};

/// tool_list.cpp: lists the tools and checks them for what breaks clients.
Result<void> list_tools(Session& session, Step& step);
/// tool_call.cpp: chooses a safe call, makes it and judges its result.
Result<void> call_safe_tool(Session& session, Step& step);
/// tool_call.cpp: a step for the follow-up, if there is one and it now has its identifier.
void call_follow_up(Session& session);
/// client_fit.cpp: applies the clients' rules to the server itself, once its session has ended.
void survey_server(Session& session);
/// deep.cpp: the read-only steps of --deep.
void probe_deeply(Session& session);
/// Whether a resource's name says that its content may be a secret.
bool may_hold_secrets(const Json& resource);

}  // namespace smoke
