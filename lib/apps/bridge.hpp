// The host's side of the JSON-RPC that a page speaks over postMessage. It knows nothing of the browser.
#pragma once

#include "apps/page.hpp"

namespace smoke::apps {

inline constexpr int frame_width = 800;
inline constexpr int first_frame_height = 600;
inline constexpr int most_frame_height = 2000;

/// The tool call that a page is opened for.
struct OpeningCall {
  Json tool;       ///< its definition
  Json arguments;  ///< these two are null if it was not called
  Json result;
};

/// Passes a page's request on to its server. Fails with app-call-refused if the request is not known to be safe.
using Forward = std::function<Result<Json>(const std::string& method, const Json& params)>;

/// One page's conversation with its host.
class Bridge {
 public:
  Bridge(const Page& page, const OpeningCall& opening, Forward forward)
      : page_(page), opening_(opening), forward_(std::move(forward)) {}

  /// Takes a message from the page. What the host says to it goes to `outbox`.
  void receive(const Json& message);
  /// Refusals wait until the page is calm, so that an error that came before cannot be blamed on them. This sends them,
  /// and is false if there were none.
  bool send_refusals();
  /// Tells the page that it is about to be closed.
  void say_goodbye();

  bool is_connected() const { return stage_ == Stage::connected; }
  /// Whether the page has been told no, so that its later errors may be our doing.
  bool has_refused() const { return has_refused_; }
  /// Whether the page has been told that its ui/initialize is invalid.
  bool has_rejected_handshake() const { return stage_ == Stage::silent && !handshake_flaw_.empty(); }
  /// Why it is not connected.
  Finding handshake_fault() const;

  Json::array_t outbox;
  int height = first_frame_height;  ///< that the page has asked for

 private:
  enum class Stage { silent, greeted, connected };

  void answer(const Json& id, const std::string& method, const Json& params);
  void pass_on(const Json& id, const std::string& method, const Json& params);
  void greet(const Json& id, const Json& params);
  void hear(std::string_view method, const Json& params);

  const Page& page_;
  const OpeningCall& opening_;
  Forward forward_;
  Stage stage_ = Stage::silent;
  std::string handshake_flaw_;
  Json::array_t refusals_;
  bool has_refused_ = false;
};

}  // namespace smoke::apps
