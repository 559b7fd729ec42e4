// What a run found out. Nothing here is redacted yet; report/report.hpp does that.
#pragma once

#include "clients/survey.hpp"
#include "clients/tokens.hpp"
#include "identity/identity.hpp"
#include "mcp/endpoint.hpp"
#include "mcp/revision.hpp"
#include "mcp/transcript.hpp"
#include "probe/expectation.hpp"
#include "probe/inventory.hpp"

namespace smoke {

/// A server's verdict, from the best to the worst.
enum class Status { passed, skipped, needs_consent, failed, error };
constexpr bool is_failure(Status status) { return status >= Status::failed; }

/// What it takes to be let in to a server.
enum class Classification { unknown, connected, keyless, needs_consent };

/// A call that was made, with its arguments as a report may show them.
struct ToolCall {
  std::string tool;
  safe_tools::Tier source = safe_tools::Tier::heuristic;
  Json arguments;
};

/// What a step does. The first three make a plain run, and --deep adds the others.
enum class StepKind {
  initialize,
  tools_list,
  tools_call,
  ping,
  resources_list,
  resource_templates_list,
  resources_read,
  prompts_list,
  prompts_get,
  logging_set_level,
  apps,
  second_session,
  without_credentials,
  after_session_end,
  foreign_origin,
};
/// The keys of the JSON report.
inline constexpr std::array<std::string_view, 15> step_names{"initialize",
                                                             "toolsList",
                                                             "toolsCall",
                                                             "ping",
                                                             "resourcesList",
                                                             "resourceTemplatesList",
                                                             "resourcesRead",
                                                             "promptsList",
                                                             "promptsGet",
                                                             "loggingSetLevel",
                                                             "apps",
                                                             "secondSession",
                                                             "withoutCredentials",
                                                             "afterSessionEnd",
                                                             "foreignOrigin"};

/// One request of a probe, or a few that belong together, and what was found during it.
struct Step {
  enum class Ending {
    skipped,
    answered,    ///< a usable reply came, though there may be faults in it
    unanswered,  ///< none did, and its last finding says why
  };

  StepKind kind = StepKind::initialize;
  bool in_second_era = false;  ///< of --protocol all
  Ending ending = Ending::skipped;
  int64_t latency_ms = 0;
  Findings findings;
  std::optional<std::string> result;  ///< a preview, or why it was skipped
  std::optional<ToolCall> call;
  std::string text_for_console;  ///< the start of the result, for -v; no file holds it

  std::string name() const;
  /// Its first finding that is an error, or null.
  const Finding* error() const;
  Status status() const;
};

/// As much of a tool as a later run needs in order to tell a breaking change.
struct ToolSignature {
  struct Argument {
    std::string name;
    std::string type;  ///< "string", "integer|null", or empty if any will do
    bool required = false;
  };
  std::string name;
  std::vector<Argument> arguments;
};

/// A tool that --all passed over.
struct UncalledTool {
  std::string tool;
  std::string reason;
};

/// What an MCP App looked like.
struct Picture {
  std::string caption;
  std::string png;   ///< a report empties it if the page shows a secret
  std::string text;  ///< of the page, since a picture cannot be searched for secrets
};

/// What one server answered.
struct ProbeResult {
  std::string endpoint;  ///< the URL or command line
  std::string server_info;
  std::optional<mcp::Revision> revision;  ///< these two once it has connected
  std::optional<mcp::TransportKind> transport;
  std::vector<Step> steps;
  std::optional<std::vector<ToolSignature>> tools;  ///< absent if they were never listed
  std::string tool_reason;                          ///< why that tool, or why none
  std::optional<mcp::Transcript> transcript;
  std::optional<clients::TokenEstimate> tokens;
  clients::Survey survey;              ///< for the judge; no report holds it
  std::vector<UncalledTool> uncalled;  ///< under --all
  Json::array_t definitions;           ///< the tools whole, if a baseline needs them; no report holds them
  Inventory inventory;                 ///< likewise
  std::vector<Picture> pictures;       ///< under --render; the JSON report does not hold them

  /// The first of that kind that failed, else the first; one that was skipped if there is none.
  const Step& step(StepKind kind) const;
  /// The steps that hold a tool call, but for the second era's.
  std::vector<const Step*> calls() const;
  const std::optional<ToolCall>& call() const { return step(StepKind::tools_call).call; }
};

/// A finding, and the step that owns it, if one does.
struct StepFinding {
  const Finding* finding;
  const Step* step;
};

/// All that was seen of one server, before anything is made of it.
struct Observations {
  Classification classification = Classification::unknown;
  Findings findings;  ///< those that belong to no step
  std::optional<ProbeResult> probe;
  Expectations expectations;
  Texts ignored;             ///< the finding codes that its --safe-tools entry ignores; no report holds them
  Texts kept;                ///< what the run created for it and left in place, such as "connection smoke-keep-…"
  bool cleanup = false;      ///< a temporary install was removed
  std::string consent_link;  ///< printed, and never written to a report

  /// None if it was not probed.
  std::span<Step> steps() { return probe ? probe->steps : std::span<Step>(); }
  std::span<const Step> steps() const { return probe ? probe->steps : std::span<const Step>(); }
  /// Its own and its steps', worst first.
  std::vector<StepFinding> all_findings() const;
  bool has_any(const std::function<bool(const Finding&)>& is_it) const;
  /// Whether any of them is of that kind, or has that effect.
  bool has(const Code& kind) const;
  bool has(Effect effect) const;
  bool has_error() const { return has_any(&Finding::is_error); }
  /// Whether a report should give the server in full.
  bool has_problem() const { return has_error() || has(Effect::warning); }
};

/// One server's part of a report: what was seen, and the verdict.
struct ServerResult : Observations {
  ServerIdentity identity;
  Texts rerun;  ///< the command that tests this server alone
  Status status = Status::skipped;
  clients::Verdicts clients;  ///< for those of --client, if enough was seen
  std::string tested_at;      ///< when its run began, which a joined report keeps

  /// Whether it fails the run. --fail-on can make it so, whatever its status.
  bool fails_run() const { return is_failure(status) || has_error(); }
  /// Whether it got further than a request for consent.
  bool was_tested() const { return probe && status != Status::needs_consent; }
  /// A refused connection is quick and a timeout is slow, and neither says how fast the server is.
  bool has_telling_time() const { return probe && status <= Status::skipped; }
};

/// Which Azure connector gateway a run tested.
struct GatewayName {
  std::string name;
  std::string resource_group;
};

/// The part of a fleet that --shard selects.
struct Shard {
  size_t number = 1;  ///< from 1
  size_t of = 1;

  auto operator<=>(const Shard&) const = default;
};

/// All that a report holds, of one run or of several that were joined.
struct RunResult {
  std::string timestamp;
  int64_t duration_ms = 0;
  std::string version;
  std::string system;
  std::optional<GatewayName> gateway;
  std::set<Shard> shards;  ///< empty without --shard
  Findings findings;       ///< those about the run as a whole
  std::vector<ServerResult> servers;

  size_t count(Status status) const;
  size_t probed() const;
};

}  // namespace smoke
