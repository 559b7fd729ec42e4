// A transport sends messages, receives frames until a deadline, and closes. It knows nothing of their order.
#pragma once

#include "base/clock.hpp"
#include "base/result.hpp"
#include "net/message.hpp"
#include "wire/impact.hpp"

namespace smoke::mcp {

namespace rpc_code {
inline constexpr int invalid_request = -32600;
inline constexpr int method_not_found = -32601;
inline constexpr int invalid_params = -32602;
inline constexpr int internal_error = -32603;
inline constexpr int transport_error = -32000;  ///< this and the next are the official SDKs' own
inline constexpr int session_not_found = -32001;
inline constexpr int header_mismatch = -32020;
inline constexpr int missing_capability = -32021;
inline constexpr int unsupported_revision = -32022;
inline constexpr int visit_required = -32042;
}  // namespace rpc_code

/// Whether doing it twice is safe. A message with no method is a reply to the server.
inline bool is_harmless(std::string_view method) {
  return method.ends_with("/list") ||
         one_of(method, {"", "initialize", "server/discover", "ping", "logging/setLevel", "resources/read",
                         "prompts/get", "notifications/initialized", "completion/complete"});
}

/// A deadline that remembers its length, for the message when it passes.
struct TimeLimit {
  explicit TimeLimit(Millis allowed) : length(allowed), deadline(after(allowed)) {}
  Millis length;
  Deadline deadline;
};

/// A message of ours, ready to be sent.
struct Outgoing {
  Json message;
  Fields headers;  ///< the protocol's own, for transports that have headers
  std::string text = dump(message);

  bool is_request() const { return message.contains("id") && message.contains("method"); }
};

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// How a message reached us.
enum class Channel { body, event, get_stream, line };

/// Something about a message's text that we read past.
struct Oddity {
  std::string_view what;
  Clients stops;
};

/// One message from the server, or what stood in its place.
struct Frame {
  explicit Frame(std::string received, Channel from = Channel::body);

  std::string text;
  Channel channel;
  Parsed<Json> message;
  std::vector<Oddity> oddities;
};

/// Streamable HTTP, HTTP+SSE or stdio.
class Transport {
 public:
  virtual ~Transport() = default;
  virtual Result<void> send(const Outgoing& outgoing, const TimeLimit& limit) = 0;
  virtual Result<Frame> receive(const TimeLimit& limit) = 0;
  /// Why the request in flight came to nothing.
  virtual void failed(const Finding& /*cause*/) {}
  /// The handshake is over, and the server may now speak first.
  virtual void listen() {}
  /// Closes the stream on which the server may speak first. False if none was open.
  virtual bool stop_listening() { return false; }
  /// How long this machine has kept the server waiting for a core.
  virtual Millis time_without_core() const { return 0ms; }
  /// Gives up the request in flight. What follows tidies up, so it goes out even after an interrupt.
  virtual void abandon() {}
  virtual void close() = 0;
};

}  // namespace smoke::mcp
