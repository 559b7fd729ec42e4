#include "replay/recording.hpp"

#include "base/codes.hpp"
#include "base/regex.hpp"
#include "replay/responses.hpp"
#include "report/wording.hpp"

namespace smoke::replay {
namespace {

using mcp::Exchange;
using report::one_line;

/// Another client may offer another revision, and should still get the recorded handshake.
constexpr const char* any_initialize = "initialize";

/// What tells one request from another: not its id, nor the arguments that a client makes up.
std::string key_of(const std::string& verb, const Json& message) {
  const Json& params = at(message, "params");
  return dump(
      Json::array({verb, at(message, "method"), at(params, "cursor"), at(params, "name"), at(params, "uri"),
                   at(params, "protocolVersion"), at(params, "_meta", "io.modelcontextprotocol/protocolVersion")}));
}

/// Where a tool was called more than once, its arguments tell the calls apart.
std::string with_arguments(const std::string& key, const Json& message) {
  return key + dump(at(message, "params", "arguments"));
}

bool opened_stream(const Exchange& exchange) {
  const net::Response response{exchange.status, exchange.response_headers};
  return exchange.verb == "GET" && response.ok() && response.media_type() == "text/event-stream";
}

/// With HTTP+SSE, what came before its stream was the search for a transport, and replies came apart from the POSTs.
void convert_legacy_sse(std::vector<Exchange>& exchanges) {
  const auto stream = std::ranges::adjacent_find(exchanges, [](const Exchange& get, const Exchange& post) {
    return opened_stream(get) && post.url != get.url && at(json_or_null(post.request), "method") == "initialize";
  });
  if (stream == exchanges.end()) return;
  exchanges.erase(exchanges.begin(), stream + 1);
  for (Exchange& exchange : exchanges) {
    if (exchange.status >= 300) continue;
    exchange.status = 0;
    exchange.response_headers.clear();
  }
}

/// A 401 that a fresh token cured was about the sender's credentials, which the reader does not have.
void drop_cured_refusals(std::vector<Exchange>& exchanges) {
  const auto method = [](const Exchange& exchange) { return text_at(json_or_null(exchange.request), "method"); };
  std::set<std::string> accepted;
  std::vector<Exchange> kept;
  for (Exchange& exchange : std::views::reverse(exchanges)) {
    if (exchange.status != 401) accepted.insert(method(exchange));
    if (exchange.status != 401 || !accepted.contains(method(exchange))) kept.push_back(std::move(exchange));
  }
  exchanges.assign(std::make_move_iterator(kept.rbegin()), std::make_move_iterator(kept.rend()));
}

/// A preview has no structuredContent, which would be a new failure if its tool still promised one.
void drop_output_schemas(std::vector<Exchange>& exchanges) {
  std::set<std::string> previewed;
  for (const Exchange& exchange : exchanges) {
    if (exchange.content_withheld && exchange.failure != code::structured_content_missing.id) {
      previewed.insert(text_at(json_or_null(exchange.request), "params", "name"));
    }
  }
  for (Exchange& exchange : exchanges) {
    for (std::string& frame : exchange.frames) {
      Json message = contains(frame, "outputSchema") ? json_or_null(frame) : Json();
      if (!at(message, "result", "tools").is_array()) continue;
      for (Json& tool : message["result"]["tools"]) {
        if (tool.is_object() && previewed.contains(text_at(tool, "name"))) tool.erase("outputSchema");
      }
      frame = dump(message);
    }
  }
}

/// A withheld notification would arrive as a malformed frame. The last frame stays, since it stands for the reply.
void drop_withheld_frames(std::vector<std::string>& frames) {
  static const Regex placeholder(R"(^\[\d+ bytes? withheld\]$)");
  if (frames.empty()) return;
  const auto last = frames.end() - 1;
  frames.erase(std::remove_if(frames.begin(), last, [](const auto& frame) { return placeholder.matches(frame); }),
               last);
}

}  // namespace

Recording::Recording(const ServerResult& server) {
  const mcp::Transcript& transcript = server.probe.value().transcript.value();
  const auto findings = server.all_findings();
  if (!findings.empty()) cause_ = findings.front().finding->message;
  if (transcript.cut) caveats_.insert("Some exchanges were left out of the report for their number.");
  if (const auto& call = server.probe->call(); call && call->source == safe_tools::Tier::user) {
    caveats_.insert(fmt::format("The sender pinned {} with --safe-tools. Call that tool to get the recorded reply.",
                                one_line(call->tool)));
  }
  for (const StepFinding& placed : findings) {
    const Finding& finding = *placed.finding;
    stream_stalled_ |= finding.is(code::sse_no_endpoint);
    if (finding.is(code::baseline_broken, code::expectation_failed)) {
      caveats_.insert(fmt::format("{} needs the sender's --baseline or --safe-tools file.", finding.code));
    } else if (finding.is(code::sse_foreign_endpoint, code::stdout_noise, code::redirected, code::wrong_transport,
                          code::force_killed, code::secret_logged)) {
      caveats_.insert(fmt::format("{} belongs to the original transport, and will not appear.", finding.code));
    }
  }

  std::vector<Exchange> exchanges = transcript.exchanges;
  convert_legacy_sse(exchanges);
  drop_cured_refusals(exchanges);
  drop_output_schemas(exchanges);
  for (Exchange& exchange : exchanges) {
    const Json message = json_or_null(exchange.request);
    if (exchange.verb.empty()) exchange.verb = "POST";
    const bool unanswered = exchange.status == 0 && exchange.frames.empty() && exchange.failure.empty();
    const bool is_our_answer = exchange.verb == "POST" && !message.contains("method");
    if (!unanswered && !is_our_answer && (stream_stalled_ || !opened_stream(exchange))) {
      add(std::move(exchange), message);
    }
  }
}

void Recording::add(Exchange exchange, const Json& message) {
  const std::string method = text_at(message, "method");
  drop_withheld_frames(exchange.frames);
  const Ending ending = ending_of(exchange, one_line(method.empty() ? exchange.verb : method));
  has_replies_ |= ending != Ending::not_replayable;
  const std::string key = key_of(exchange.verb, message);
  const auto take = std::make_shared<const Take>(Take{std::move(exchange), at(message, "id"), ending});
  reels_[key].takes.push_back(take);
  if (method == "tools/call") reels_[with_arguments(key, message)].takes.push_back(take);
  if (method == "initialize") reels_[any_initialize].takes = {take};
}

Recording::Ending Recording::ending_of(const Exchange& exchange, const std::string& method) {
  if (opened_stream(exchange) || one_of(exchange.failure, {code::timeout.id, code::startup_timeout.id})) {
    caveats_.insert(fmt::format("{} got no reply, and will hang.", method));
    return Ending::silence;
  }
  const bool garbled = !exchange.frames.empty() && json_or_null(exchange.frames.back()).is_null();
  if (exchange.cut && garbled && exchange.failure != code::rpc_malformed.id) {
    caveats_.insert(fmt::format("The reply to {} was cut for its size, and gets a 500 in its place.", method));
    return Ending::not_replayable;
  }
  const bool broke_off = one_of(exchange.failure, {code::process_exited.id, code::connection_lost.id,
                                                   code::limit_exceeded.id, code::interrupted.id});
  if (broke_off || (exchange.frames.empty() && (exchange.status < 200 || exchange.status > 599))) {
    caveats_.insert(fmt::format("{} ended in {}, which cannot be replayed; it gets a 500 that quotes the cause.",
                                method, one_line(exchange.failure)));
    return Ending::not_replayable;
  }
  if (exchange.cut) caveats_.insert(fmt::format("Part of the reply to {} was cut for its size.", method));
  if (exchange.content_withheld) {
    const bool hides_fault = !one_of(exchange.failure, {"", code::structured_content_missing.id});
    caveats_.insert(hides_fault ? fmt::format("The report lacks the result that failed in {}, so that failure will not "
                                              "appear. Ask the sender to run again with --preview.",
                                              method)
                                : fmt::format("The result of {} is only a preview or a size.", method));
  }
  return Ending::replied;
}

const Recording::Take* Recording::next_take(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  const auto found = reels_.find(key);
  if (found == reels_.end()) return nullptr;
  Reel& reel = found->second;
  return reel.takes[reel.played++ % reel.takes.size()].get();
}

std::optional<net::Response> Recording::answer(const net::Request& request) {
  const Json message = json_or_null(request.body);
  const std::string key = key_of(request.method, message);
  const Take* take = next_take(with_arguments(key, message));
  if (take == nullptr) take = next_take(key);
  if (take == nullptr && at(message, "method") == "initialize") take = next_take(any_initialize);
  if (take == nullptr) return unrecorded_response(request.method, message);
  if (take->ending == Ending::silence) return std::nullopt;
  if (take->ending == Ending::replied) return recorded_response(take->exchange, take->id, at(message, "id"));
  return net::Response{500, {{"Content-Type", "text/plain"}}, "This cannot be replayed. The report says: " + cause_};
}

}  // namespace smoke::replay
