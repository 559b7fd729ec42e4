// JSON-RPC over a transport: one request at a time, while answering whatever the server asks meanwhile.
#pragma once

#include "mcp/answers.hpp"

namespace smoke::mcp {

inline constexpr int max_question_rounds = 10;

/// One session with a server.
class RpcConnection {
 public:
  RpcConnection(std::unique_ptr<Transport> transport, const Answers& answers, const Context& context)
      : transport_(std::move(transport)),
        answers_(answers),
        context_(context),
        last_id_(answers.manners.first_id - 1) {}
  RpcConnection(const RpcConnection&) = delete;
  RpcConnection& operator=(const RpcConnection&) = delete;
  ~RpcConnection() { transport_->close(); }

  /// The result, which is always an object.
  Result<Json> request(const std::string& method, Json params, Millis timeout, const Fields& more_headers = {});
  Result<void> notify(const std::string& method, Json params, Millis timeout);
  Transport& transport() { return *transport_; }

  size_t bytes_received = 0;      ///< while the last request waited
  Fields headers;                 ///< sent with every message
  bool cancels_by_notice = true;  ///< false where closing the request's stream is the cancellation
  std::function<void(const Json&)> on_notification;

 private:
  struct Pending {
    std::string method;
    TimeLimit limit;
    int questions = 0;
    bool follows_notification = false;
    bool notification_answered = false;
    bool notification_refused = false;  ///< that answer was an error
    std::optional<Finding> stray;       ///< something that came instead of the reply; the cause, if no reply follows
  };

  Result<Json> await_reply(Pending& pending);
  Result<std::optional<Json>> handle(Json& message, Pending& pending);
  Result<void> answer(const Json& question, Pending& pending);
  void begin(const std::string& method);
  void check_envelope(const Json& message);
  void check_progress_token(const Json& message) const;
  void check_arrival(const Frame& frame, const Pending& pending);
  Result<Json> unwrap(Json& reply, const std::string& method);

  std::unique_ptr<Transport> transport_;
  const Answers& answers_;
  Context context_;
  int64_t last_id_;
  Json::array_t progress_tokens_;  ///< that our requests have carried
  bool notified_ = false;          ///< since the last request
};

}  // namespace smoke::mcp
