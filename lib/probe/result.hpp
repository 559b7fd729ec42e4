// What a run found out. Nothing here is redacted yet; report/report.hpp does that.
#pragma once

#include "clients/survey.hpp"
#include "clients/tokens.hpp"
#include "mcp/endpoint.hpp"
#include "mcp/revision.hpp"
#include "mcp/transcript.hpp"
#include "safe_tools/chooser.hpp"

namespace smoke {

enum class Status { passed, skipped, needs_consent, failed, error };
constexpr bool is_failure(Status status) { return status >= Status::failed; }

enum class Classification { unknown, connected, keyless, needs_consent };

struct ToolCall {
  std::string tool;
  safe_tools::Tier source = safe_tools::Tier::heuristic;
  Json arguments;
};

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
};
/// The keys of the JSON report.
inline constexpr std::array<std::string_view, 13> step_names{
    "initialize",  "toolsList",  "toolsCall",       "ping", "resourcesList", "resourceTemplatesList", "resourcesRead",
    "promptsList", "promptsGet", "loggingSetLevel", "apps", "secondSession", "withoutCredentials"};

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

struct Uncalled {
  std::string tool;
  std::string reason;
};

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
  clients::Survey survey;          ///< for the judge; no report holds it
  Texts ignored;                   ///< likewise: the codes in the user's entry for this server
  std::vector<Uncalled> uncalled;  ///< under --all
  Json::array_t definitions;       ///< the tools whole, if a baseline needs them; no report holds them

  /// The first of that kind that failed, else the first; one that was skipped if there is none.
  const Step& step(StepKind kind) const;
  /// The steps that hold a tool call, but for the second era's.
  std::vector<const Step*> calls() const;
  const std::optional<ToolCall>& call() const { return step(StepKind::tools_call).call; }
};

/// A finding, and the step that owns it, if one does.
struct Placed {
  const Finding* finding;
  const Step* step;
};

/// All that was seen of one server, before anything is made of it.
struct Observations {
  Classification classification = Classification::unknown;
  Findings findings;  ///< those that belong to no step
  std::optional<ProbeResult> probe;
  bool cleanup = false;      ///< a temporary install was removed
  std::string consent_link;  ///< printed, and never written to a report

  /// None if it was not probed.
  std::span<Step> steps() { return probe ? probe->steps : std::span<Step>(); }
  std::span<const Step> steps() const { return probe ? probe->steps : std::span<const Step>(); }
  /// Its own and its steps', worst first.
  std::vector<Placed> all_findings() const;
  bool has_any(const std::function<bool(const Finding&)>& is_it) const;
  /// Whether any of them is of that kind, or has that effect.
  bool has(const Code& kind) const;
  bool has(Effect effect) const;
  bool has_error() const { return has_any(&Finding::is_error); }
  /// Whether a report should give the server in full.
  bool has_problem() const { return has_error() || has(Effect::warning); }
};

struct ServerResult : Observations {
  std::string id;
  std::string api_name;
  std::string display_name;
  Texts rerun;  ///< the command that tests this server alone
  Status status = Status::skipped;
  clients::Verdicts clients;  ///< for those of --client, if enough was seen

  /// A refused connection is quick and a timeout is slow, and neither says how fast the server is.
  bool has_telling_time() const { return probe && status <= Status::skipped; }
};

struct GatewayName {
  std::string name;
  std::string resource_group;
};

struct RunResult {
  std::string timestamp;
  int64_t duration_ms = 0;
  std::string version;
  std::string system;
  std::optional<GatewayName> gateway;
  std::vector<ServerResult> servers;

  size_t count(Status status) const;
  size_t probed() const;
};

}  // namespace smoke
