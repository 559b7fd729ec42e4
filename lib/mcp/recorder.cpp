#include "mcp/recorder.hpp"

#include "base/codes.hpp"
#include "base/credentials.hpp"
#include "base/regex.hpp"
#include "base/secrets.hpp"

namespace smoke::mcp {
namespace {

constexpr size_t max_exchanges = 100;
constexpr size_t max_frames = 30;
constexpr size_t max_text = size_t{16} * 1024;
constexpr size_t max_kept = size_t{4} << 20U;  // what handshakes and lists may fill

/// A credential is never kept, since it may be too short to be masked wherever it stands.
Field shown(const Field& header, bool secret) {
  static const Regex scheme("^(?i:basic|bearer|token) ");
  if (!secret && !iequals(header.name, "Mcp-Session-Id")) return {header.name, excerpt(header.value, 1000)};
  return {header.name, std::string(scheme.find(header.value).value_or(Regex::Match(1)).front()).append(mask)};
}

bool holds_content(const Json& result) {
  return std::ranges::any_of(std::array{"content", "structuredContent", "contents", "messages"},
                             [&](const char* key) { return result.contains(key); });
}

/// A result of the same kind that holds `text` alone, so that a replay is still valid MCP.
Json stand_in(const Json& result, const std::string& text, bool keeps_names) {
  const Json block = object_of({{"type", "text"}, {"text", text}});
  Json made;
  if (result.contains("contents")) {
    const Json& first = first_at(result, "contents");
    made["contents"].push_back({{"uri", keeps_names ? text_at(first, "uri") : "withheld:uri"},
                                {"mimeType", text_at(first, "mimeType")},
                                {"text", text}});
  } else if (result.contains("messages")) {
    made["messages"].push_back({{"role", "user"}, {"content", block}});
  } else {
    made["content"].push_back(block);
  }
  for (const auto* key : {"isError", "resultType", "ttlMs", "cacheScope"}) {
    if (result.contains(key)) made[key] = at(result, key);
  }
  return made;
}

/// The request without the identifiers and resource names in it, or null if it has none to hide.
Json veiled_request(const Json& message, const Privacy& privacy) {
  Json veiled;
  if (privacy.withholds_arguments() && at(message, "params").contains("arguments"))
    (veiled = message)["params"]["arguments"] = privacy.shown_arguments(at(message, "params", "arguments"));
  // An MCP App's address is part of its tool's definition.
  if (const auto uri = view_at(message, "params", "uri");
      !privacy.keeps_text() && !uri.empty() && !uri.starts_with("ui://"))
    (veiled = message)["params"]["uri"] = "withheld:uri";
  return veiled;
}

bool is_error_log(const Json& message) {
  return one_of(view_at(message, "params", "level"), {"error", "critical", "alert", "emergency"});
}

/// Cut between words, since the end of a secret may be too short to be known for one.
std::string tail_of(std::string_view text) {
  constexpr size_t most = 4096;
  text = trim(text);
  const size_t start = text.size() > most ? std::min(text.find_first_of(" \n", text.size() - most), text.size()) : 0;
  return std::string(start > 0 ? ellipsis : "").append(text.substr(start));
}

}  // namespace

class Recorder::Recorded : public Transport {
 public:
  Recorded(std::unique_ptr<Transport> inner, Recorder& recorder) : inner_(std::move(inner)), recorder_(recorder) {}

  Result<void> send(const Outgoing& outgoing, const TimeLimit& limit) override {
    recorder_.sent(outgoing);
    return inner_->send(outgoing, limit);
  }
  Result<Frame> receive(const TimeLimit& limit) override {
    auto frame = inner_->receive(limit);
    if (frame) recorder_.received(frame->text, frame->message ? *frame->message : null_json);
    return frame;
  }
  void failed(const Finding& cause) override { recorder_.failed(cause); }
  void listen() override { inner_->listen(); }
  bool stop_listening() override { return inner_->stop_listening(); }
  Millis time_without_core() const override { return inner_->time_without_core(); }
  void abandon() override { inner_->abandon(); }
  void close() override { inner_->close(); }

 private:
  std::unique_ptr<Transport> inner_;
  Recorder& recorder_;
};

std::unique_ptr<Transport> Recorder::wrap(std::unique_ptr<Transport> transport) {
  return std::make_unique<Recorded>(std::move(transport), *this);
}

Recorder::Entry Recorder::over_http(const Outgoing& outgoing, const net::Request& request) {
  const bool begun = !outgoing.message.is_null() && !entries_.empty() && entries_.back()->verb.empty();
  Entry entry = begun ? entries_.back() : sent(outgoing);
  entry->verb = request.method;
  entry->url = request.url.text;
  entry->request_headers = request.headers;
  for (Field& header : entry->request_headers) {
    const bool names_resource = header.name == "Mcp-Name" && at(outgoing.message, "params").contains("uri");
    if (names_resource ? !privacy_.keeps_text()
                       : privacy_.withholds_arguments() && header.name.starts_with("Mcp-Param-"))
      header.value = withheld(header.value.size());
  }
  for (const auto& header : request.credentials)
    set_field(entry->request_headers, shown(header, is_secret_header(header.name, header.value)));
  return entry;
}

Recorder::Entry Recorder::sent(const Outgoing& outgoing) {
  const Json& message = outgoing.message;
  auto entry = std::make_shared<Exchange>(Exchange{.at_ms = since(start_).count()});
  const Json veiled = veiled_request(message, privacy_);
  if (message.contains("method") && message.contains("id")) {
    waiting_ = entry;
    waiting_for_content_ = returns_content(text_at(message, "method"));
  }
  if (!message.is_null())
    entry->request = veiled.is_null() ? fit(outgoing.text, message, max_text) : fit(dump(veiled), veiled, max_text);
  if (!message.is_null())
    console_.trace(server_name, ">", privacy_.preview == Preview::none ? entry->request : outgoing.text);
  if (entries_.size() == max_exchanges) {
    entries_.erase(entries_.end() - 10);
    cut_ = true;
  }
  return entries_.emplace_back(entry);
}

void Recorder::answered(const Entry& entry, const net::Response& response) {
  if (entry->status != 0) return;
  entry->status = response.status;
  stamp(*entry);
  for (const auto& header : response.headers) {
    const std::string name = lower(header.name);
    const bool telling = one_of(name, {"allow", "content-type", "mcp-session-id", "retry-after", "server", "via"}) ||
                         name.ends_with("www-authenticate") || name.ends_with("request-id");
    if (telling && entry->response_headers.size() < 20) entry->response_headers.push_back(shown(header, false));
  }
}

void Recorder::keep_body(const Entry& entry, std::string_view body) {
  entry->body = privacy_.withholding_errors() && !body.empty() ? withheld(body.size()) : excerpt(body, max_text);
  if (!body.empty()) console_.trace(server_name, "<", entry->body);
  entry->cut |= body.size() > max_text;
}

std::string Recorder::frame_for(std::string_view text, const Json& message) {
  const auto fitted = [&](const Json& changed) { return fit(dump(changed), changed, max_text); };
  const Json& result = at(message, "result");
  const bool keeps_errors = privacy_.preview != Preview::none;
  const bool asks = keeps_errors && at(result, "resultType") == "input_required";
  if (message.contains("result") && (waiting_for_content_ || holds_content(result)) && !asks) {
    const bool is_error = at(result, "isError") == true;
    const std::string said = is_error ? excerpt(text_of_blocks(result), 2000) : privacy_.preview_of(result);
    waiting_->content_withheld = !is_error;
    last_result_ = keeps_errors && text.size() <= 4 * max_text ? text : "";
    return fitted(object_of(
        {{"jsonrpc", "2.0"}, {"id", at(message, "id")}, {"result", stand_in(result, said, privacy_.keeps_text())}}));
  }
  if (!privacy_.keeps_text() && (result.contains("resources") || result.contains("completion")))
    return fitted(without_content(message));
  if (at(message, "error").contains("data") && privacy_.withholding_errors()) {
    Json bare = message;
    bare["error"].erase("data");
    return fitted(bare);
  }
  const bool may_be_content = privacy_.withholding() && (waiting_for_content_ || !message.is_object());
  if (may_be_content && !asks && !message.contains("error") && !(keeps_errors && is_error_log(message)))
    return withheld(text.size());
  return fit(text, message, message.contains("result") ? max_kept : max_text);
}

void Recorder::received(std::string_view text, const Json& message) {
  stamp(*waiting_);
  std::string frame = frame_for(text, message);
  console_.trace(server_name, "<", privacy_.preview == Preview::none ? frame : text);
  if (waiting_->frames.size() == max_frames) {
    waiting_->frames.pop_back();
    waiting_->cut = true;
  }
  waiting_->frames.push_back(std::move(frame));
}

std::string Recorder::fit(std::string_view text, const Json& message, size_t most_bytes) {
  const size_t room = std::max<size_t>(std::min(most_bytes, max_kept - std::min(max_kept, bytes_kept_)), 1000);
  std::string kept(text.size() > room ? "" : text);
  if (text.size() > room) {
    waiting_->cut = true;
    // Shortening its strings often leaves a message that can still be replayed.
    const bool worth_trying = message.is_object() && !message.contains("result");
    kept = worth_trying ? dump(map_strings(message, [](const auto& part, auto /*key*/) { return excerpt(part, 500); }))
                        : "";
    if (kept.empty() || kept.size() > room) kept = excerpt(text, 1000);
  }
  bytes_kept_ += kept.size();
  return kept;
}

void Recorder::failed(const Finding& finding) {
  Exchange& last = entries_.empty() || !waiting_->request.empty() ? *waiting_ : *entries_.back();
  if (last.failure.empty() && last.frames.empty()) stamp(last);
  if (last.failure.empty()) last.failure = finding.code;
  // A call that only missed an expectation went well, and its server may have logged the result.
  if (privacy_.withholding() && !privacy_.withholding_errors() && !finding.is(code::expectation_failed))
    stderr_of_failures_ = tail_of(stderr_of_failures_ + "\n" + std::exchange(logged_meanwhile, {}));
}

void Recorder::keep_result(Need need) {
  const bool is_whole = privacy_.keeps_text() || need == Need::as_error;
  if (last_result_.empty() || waiting_->frames.empty() || (!is_whole && need == Need::for_checks)) return;
  waiting_->frames.back() = is_whole ? last_result_ : dump(without_content(json_or_null(last_result_)));
  waiting_->content_withheld = false;
}

void Recorder::keep_stderr(std::string_view text) { stderr_ = tail_of(text); }

void Recorder::trace_line(std::string_view stream, std::string_view line) {
  console_.trace(server_name, stream, privacy_.withholding_errors() ? withheld(line.size()) : line);
}

void Recorder::stamp(Exchange& exchange) const { exchange.duration_ms = since(start_).count() - exchange.at_ms; }

Transcript Recorder::transcript() const {
  Transcript transcript{.stderr_tail = tail_of(stderr_ + "\n" + stderr_of_failures_), .cut = cut_};
  for (const Entry& entry : entries_) transcript.exchanges.push_back(*entry);
  return transcript;
}

}  // namespace smoke::mcp
