// Keeps a transcript of bounded size that obeys the preview rules, and writes the lines of --trace.
#pragma once

#include "base/console.hpp"
#include "mcp/privacy.hpp"
#include "mcp/transcript.hpp"
#include "mcp/transport.hpp"

namespace smoke::mcp {

/// Records what goes to and comes from one server.
class Recorder {
 public:
  /// A stream that stays open outlives its neighbours in the transcript, so exchanges are shared.
  using Entry = std::shared_ptr<Exchange>;

  Recorder(const Privacy& privacy, Console& console, std::string name)
      : server_name(std::move(name)), privacy_(privacy), console_(console) {}

  /// The same transport, with every message and failure recorded.
  std::unique_ptr<Transport> wrap(std::unique_ptr<Transport> transport);

  // What only a transport can see.
  /// Completes the entry of the message that the request carries, or begins one.
  Entry over_http(const Outgoing& outgoing, const net::Request& request);
  void answered(const Entry& entry, const net::Response& response);
  void keep_body(const Entry& entry, std::string_view body);
  /// All that a stdio server wrote to stderr before it was asked for content.
  void keep_stderr(std::string_view text);
  /// A line from a stdio server that is no message.
  void trace_line(std::string_view stream, std::string_view line);

  void failed(const Finding& finding);
  /// Why the last result is needed in place of its preview. That decides how much of it is kept.
  enum class Need {
    for_checks,  ///< a replay of later checks needs its values, which are content
    for_form,    ///< its form is at fault, and that can be shown with its content blanked
    as_error,    ///< it is an error, and no content
  };
  void keep_result(Need need);

  Transcript transcript() const;

  const std::string server_name;
  /// What a stdio server wrote to stderr while the last request waited. It may be content, unless the request fails.
  std::string logged_meanwhile;

 private:
  class Recorded;

  Entry sent(const Outgoing& outgoing);
  void received(std::string_view text, const Json& message);
  std::string frame_for(std::string_view text, const Json& message);
  std::string fit(std::string_view text, const Json& message, size_t most_bytes);
  void stamp(Exchange& exchange) const;

  const Privacy& privacy_;
  Console& console_;
  Deadline start_ = Clock::now();
  std::vector<Entry> entries_;
  Entry waiting_ = std::make_shared<Exchange>();  ///< the last request
  std::string last_result_;
  std::string stderr_;
  std::string stderr_of_failures_;
  size_t bytes_kept_ = 0;
  bool waiting_for_content_ = false;
  bool cut_ = false;
};

}  // namespace smoke::mcp
