#include "apps/browser.hpp"

#include "base/codes.hpp"

namespace smoke::apps {
namespace {

constexpr Millis browser_patience = 60s;
constexpr size_t most_waiting_events = 10'000;
/// Nobody sees the browser's address bar, whose pages would cost more than an app does.
constexpr std::string_view unseen_features =
    "SpareRendererForSitePerProcess,PreloadTopChromeWebUI,InitialWebUI,WebUIOmniboxPopup,WebUIOmniboxAimPopup,"
    "WebUIReloadButton";

Texts arguments_for(const Path& program, const Path& folder) {
  return {program.string(), "--headless", "--remote-debugging-pipe", "--user-data-dir=" + (folder / "profile").string(),
          "--no-startup-window", "--no-first-run",
          "--site-per-process",  // so a page that hangs does not stop the host's page
          "--hide-scrollbars", "--mute-audio", "--disable-dev-shm-usage", "--disable-extensions",
          "--disable-crash-reporter", "--disable-features=" + std::string(unseen_features),
          // These keep it from the user's keyring, and from asking for it.
          "--password-store=basic", "--use-mock-keychain",
          // These keep the browser's own traffic in, and a page's WebRTC, which no policy covers.
          "--disable-background-networking", "--disable-component-update", "--disable-sync",
          fmt::format("--proxy-server={}", dead_proxy), "--host-resolver-rules=MAP *.invalid ~NOTFOUND",
          "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
          "--webrtc-ip-handling-policy=disable_non_proxied_udp"};
}

}  // namespace

Result<void> Browser::start() {
  if (child_) return {};
  const Path folder = TRY(run_.scratch.new_folder());
  auto child = run_.processes.spawn(piped_chrome(arguments_for(program_, folder), folder));
  if (!child) return fail(code::browser_failed("{}", child.error().message));
  child_ = std::move(*child);
  waiting_.clear();
  TRY(ask("Fetch.enable"));  // from now on each request of any page waits for our word
  return {};
}

int64_t Browser::send(std::string_view method, Json params, const std::string& session) {
  Json command = object_of({{"id", ++last_id_}, {"method", method}, {"params", std::move(params)}});
  if (!session.empty()) command["sessionId"] = session;
  if (child_) child_->input += dump(command) + '\0';
  return last_id_;
}

Result<Json> Browser::read(Deadline deadline) {
  for (size_t searched = 0;; child_->pump(deadline)) {
    if (run_.stop.stop_requested()) return fail(interruption());
    if (!child_) return fail(code::browser_failed("The browser has stopped."));
    std::string& output = child_->output;
    if (const size_t end = output.find('\0', searched); end != std::string::npos) {
      Json message = json_or_null(std::string_view(output).substr(0, end));
      output.erase(0, end + 1);
      return message;
    }
    searched = output.size();
    if (searched > 2 * max_message_bytes) return fail(code::browser_failed("The browser sent too large a message."));
    if (child_->finished()) {
      child_->stop();
      const Texts said = split(child_->errors, '\n');
      return fail(code::browser_failed("{} {}. {}", program_.string(), child_->ending().value_or("closed its pipe"),
                                       said.empty() ? "It said nothing." : "It said: " + excerpt(said.back(), 500)));
    }
    if (passed(deadline)) return Json();
  }
}

Result<Json> Browser::receive(Deadline deadline) {
  if (waiting_.empty()) return read(deadline);
  Json event = std::move(waiting_.front());
  waiting_.pop_front();
  return event;
}

Result<Json> Browser::ask(std::string_view method, Json params, const std::string& session) {
  const int64_t id = send(method, std::move(params), session);
  for (const Deadline deadline = after(browser_patience); !passed(deadline);) {
    Json message = TRY(read(deadline));
    if (at(message, "id") != id) {
      if (!message.is_null() && waiting_.size() < most_waiting_events) waiting_.push_back(std::move(message));
    } else if (message.contains("error")) {
      return fail(code::browser_failed("The browser refused {}: {}.", method, text_at(message, "error", "message")));
    } else {
      return std::move(message["result"]);
    }
  }
  return fail(code::browser_failed("The browser did not answer {} in {}.", method, describe(browser_patience)));
}

}  // namespace smoke::apps
