#include "cmd/call_dry_run.hpp"

#include "base/credentials.hpp"
#include "cmd/commands.hpp"
#include "cmd/one_server.hpp"
#include "report/commands.hpp"

namespace smoke::cmd {
namespace {

using SentMessages = std::vector<mcp::Outgoing>;

/// Stands in for the server, and agrees to everything. The real client talks to it, so that what a dry run shows
/// cannot drift from what a call sends.
class Rehearsal : public mcp::Transport {
 public:
  explicit Rehearsal(SentMessages& sent) : sent_(sent) {}

  Result<void> send(const mcp::Outgoing& outgoing, const mcp::TimeLimit& /*limit*/) override {
    sent_.push_back(outgoing);
    return {};
  }
  Result<mcp::Frame> receive(const mcp::TimeLimit& /*limit*/) override {
    const Json& request = sent_.back().message;
    const Json result = object_of({{"protocolVersion", at(request, "params", "protocolVersion")},
                                   {"supportedVersions", Json::array({name_of(mcp::newest_stateless)})}});
    return mcp::Frame(dump(object_of({{"jsonrpc", "2.0"}, {"id", at(request, "id")}, {"result", result}})));
  }
  void close() override {}

 private:
  SentMessages& sent_;
};

/// All that a session would send, and the JSON-RPC message of each request of the user.
struct Rehearsed {
  SentMessages session;
  Json::array_t requests;
};

Result<Rehearsed> rehearse(Run& run, const PlannedServer& server, const UserRequests& requests,
                           const Options& options) {
  Rehearsed seen;
  const bool is_command = server.server.endpoint && mcp::http_of(server.server.endpoint) == nullptr;
  const auto open = [&](mcp::TransportKind, const mcp::TimeLimit&) -> Result<std::unique_ptr<mcp::Transport>> {
    return std::make_unique<Rehearsal>(seen.session);
  };
  const mcp::Workspace workspace(run, server.server.identity.name);
  mcp::Client client({.transport = is_command ? mcp::TransportKind::stdio : mcp::TransportKind::http, .open = open},
                     client_options_for(run, server, options), workspace.context);
  TRY(client.connect());
  for (const auto& [method, params] : requests) {
    if (method != "initialize") TRY(OpenSession{client, workspace.context}.send(method, params));
    seen.requests.push_back((method == "initialize" ? seen.session.front() : seen.session.back()).message);
  }
  return seen;
}

/// The commands come from a made-up transcript, as those of a failed server come from a real one.
Texts commands_by_hand(Run& run, const PlannedServer& server, const mcp::HttpEndpoint& http,
                       const SentMessages& session) {
  Fields own_headers = http.headers;
  for (const Field& header : server.credentials.flag_headers) set_field(own_headers, header);
  for (auto& [name, value] : own_headers) {  // a short secret is known only by its place
    if (is_secret_header(name, value)) value = std::string(value.starts_with("Bearer ") ? "Bearer " : "").append(mask);
  }
  const Field session_id{"Mcp-Session-Id", std::string(mask)};
  const bool has_session = at(session.front().message, "method") == "initialize";
  mcp::Transcript transcript;
  for (const mcp::Outgoing& outgoing : session) {
    Fields headers{{"Content-Type", "application/json"}, {"Accept", "application/json, text/event-stream"}};
    append(headers, outgoing.headers);
    for (const Field& header : own_headers) set_field(headers, header);
    if (has_session && !transcript.exchanges.empty()) headers.push_back(session_id);
    transcript.exchanges.push_back({.verb = "POST",
                                    .url = http.url.text,
                                    .request_headers = std::move(headers),
                                    .request = outgoing.text,
                                    .response_headers = has_session ? Fields{session_id} : Fields()});
  }
  RunResult result = begin_result();
  ServerResult& shown = result.servers.emplace_back();
  shown.identity = server.server.identity;
  shown.rerun = server.server.rerun;
  shown.probe = {.endpoint = http.url.text, .transport = mcp::TransportKind::http, .transcript = std::move(transcript)};
  return report::curl_commands(report::Report(std::move(result), run.secrets)->servers.front());
}

}  // namespace

Result<void> print_requests(Run& run, const PlannedServer& server, const UserRequests& requests,
                            const Options& options) {
  const auto* http = mcp::http_of(server.server.endpoint);
  if (!server.server.can_be_probed() && !server.server.findings.empty())
    return fail(*std::ranges::max_element(server.server.findings, {}, &Finding::effect));
  const Rehearsed seen = TRY(rehearse(run, server, requests, options));
  const bool suits_curl = http != nullptr && http->transport != mcp::TransportKind::sse;
  const Texts curl = suits_curl ? commands_by_hand(run, server, *http, seen.session) : Texts();
  if (options.outputs.json) {
    run.console.print_json(object_of({{"dryRunVersion", 1}, {"requests", seen.requests}, {"curl", curl}}));
    return {};
  }
  for (const Json& request : seen.requests) run.console.print_json(request);
  if (!curl.empty()) run.console.out.text << '\n' << join(curl, "\n") << '\n';
  run.console.info("Nothing was sent.{}",
                   suits_curl ? "" : " curl needs a Streamable HTTP URL, and this server has none.");
  return {};
}

}  // namespace smoke::cmd
