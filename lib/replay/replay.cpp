#include "replay/replay.hpp"

#include <sstream>

#include "base/codes.hpp"
#include "net/listener.hpp"
#include "replay/recording.hpp"
#include "report/wording.hpp"

namespace smoke::replay {
namespace {

using namespace report;

/// A server of the report, and the URL path at which its recording is served.
struct ReplayedServer {
  std::string path;
  const ServerResult* server;
  std::unique_ptr<Recording> recording;
};

/// What a report has to replay.
struct Playlist {
  std::vector<ReplayedServer> replayed;
  std::string omissions;  ///< a line for each server that cannot be replayed
};

Playlist make_programme(const RunResult& run) {
  Playlist programme;
  std::vector<std::string> unrecorded;
  for (const ServerResult* server : problems_first(run)) {
    const bool recorded = server->probe && server->probe->transcript;
    auto recording = recorded ? std::make_unique<Recording>(*server) : nullptr;
    if (recording && recording->has_replies()) {
      const std::string path = fmt::format("/{}/mcp", programme.replayed.size() + 1);
      programme.replayed.push_back({path, server, std::move(recording)});
    } else if (server->has_problem()) {
      const Finding& cause = *server->all_findings().front().finding;
      programme.omissions += fmt::format("Cannot replay {}: {} ({}). {}\n", title(*server),
                                         recorded ? "it never replied" : "the report has no transcript of it",
                                         one_line(cause.code), one_line(cause.message, 500));
    } else {
      unrecorded.push_back(title(*server));
    }
  }
  if (!unrecorded.empty()) {
    programme.omissions +=
        fmt::format("No transcript is kept of a server that neither failed nor warned: {}.\n", list_some(unrecorded));
  }
  return programme;
}

void announce(const Playlist& programme, const std::string& origin, std::ostream& stream) {
  std::ostringstream out;  // in one piece, for a program that waits to read it
  for (const auto& [path, server, recording] : programme.replayed) {
    out << fmt::format("{}{}\n  {}  {}   {}\n", origin, path, label(*server), title(*server), outcome(*server));
    for (const std::string& caveat : recording->caveats()) out << fmt::format("  Note: {}\n", caveat);
  }
  out << programme.omissions << "Point any Streamable HTTP client at a URL above. Ctrl-C stops.\n";
  stream << out.view() << std::flush;
}

void wait_for(const std::stop_token& stop) {
  while (pause(1h, stop)) continue;
}

}  // namespace

Result<void> serve(const Report& report, std::ostream& out, const std::stop_token& stop) {
  const Playlist programme = make_programme(*report);
  if (programme.replayed.empty())
    return cannot_run("Nothing in this report can be replayed.\n{}", trim(programme.omissions));

  const auto answer = [&](const net::Request& request) -> net::Response {
    const auto found = std::ranges::find(programme.replayed, request.url.path, &ReplayedServer::path);
    if (found == programme.replayed.end()) return {404};
    if (auto response = found->recording->answer(request)) return *std::move(response);
    wait_for(stop);
    return {503};
  };
  const auto listener = TRY(net::Listener::open(answer));
  announce(programme, listener->origin(), out);
  wait_for(stop);
  return {};
}

}  // namespace smoke::replay
