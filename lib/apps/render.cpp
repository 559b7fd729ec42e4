#include "apps/render.hpp"

#include "base/codes.hpp"
#include "base/encoding.hpp"

namespace smoke::apps {
namespace {

constexpr const char* host_page =
#include "host.html.inc"
    ;
// No name server is asked about these: we answer both requests ourselves. host.html names the second.
constexpr std::string_view host_url = "https://host.invalid/";
constexpr std::string_view app_url = "https://app.invalid/";
/// Its frame-src keeps the app from leaving for another page.
constexpr std::string_view host_policy = "frame-src https://app.invalid";

constexpr Millis time_to_open = 60s;  ///< before any of the app's code runs
// Time is counted in rounds that the page itself must answer, so that a busy machine does not make a page look silent.
constexpr Millis round_length = 100ms;
constexpr int rounds_to_settle = 8;
constexpr int rounds_to_greet = 40;
/// After the handshake, for a page that polls or streams and so is never calm.
constexpr int most_rounds = 50;
constexpr size_t most_page_findings = 100;
constexpr size_t most_requests_under_way = 1000;

/// The frame begins as about:blank, and shows the browser's error page if the app has tried to leave.
constexpr std::string_view read_state =
    "({ 'https:': document.readyState, 'about:': 'loading' })[location.protocol] ?? 'gone'";

/// The text that a picture may show, with that of fields and shadow trees.
constexpr std::string_view read_shown_text = R"((function text(node) {
  if (node.nodeName === 'SCRIPT' || node.nodeName === 'STYLE') return '';
  const inside = [...node.childNodes, ...(node.shadowRoot?.childNodes ?? [])].map(text).join('');
  return node.nodeType === 3 ? node.data : typeof node.value === 'string' ? ` ${node.value} ${inside}` : inside;
})(document) + '\n' + document.body?.innerText)";

/// A request of the page's that has not ended.
struct Load {
  std::string url;
  UrlPurpose use = UrlPurpose::other;
};

UrlPurpose use_of_type(std::string_view type) {
  // In the order of Use.
  constexpr std::array<std::string_view, 6> types{"Script", "Stylesheet", "Image", "Font", "Media", "Document"};
  return named_in<UrlPurpose>(types, type).value_or(UrlPurpose::connection);
}

/// One page in a browser context of its own, which shares no cookies or storage with any other.
class Tab {
 public:
  Tab(Browser& browser, const Showing& showing)
      : browser_(browser), showing_(showing), page_(showing.page), bridge_(page_, showing.opening, showing.forward) {}

  Result<Rendering> show() {
    TRY(open());
    const auto watched = watch().and_then([&] { return take_picture(); });
    if (!watched && !watched.error().is(code::app_hung)) return fail(watched.error());
    if (!watched) seen_.findings.push_back(watched.error());
    TRY(browser_.ask("Target.disposeBrowserContext", {{"browserContextId", context_}}));
    return std::move(seen_);
  }

 private:
  Result<void> open() {
    const Json network{{"proxyServer", dead_proxy}, {"proxyBypassList", page_.policy.proxy_bypass()}};
    context_ = text_at(TRY(browser_.ask("Target.createBrowserContext", network)), "browserContextId");
    TRY(browser_.ask("Browser.setDownloadBehavior", {{"behavior", "deny"}, {"browserContextId", context_}}));
    if (!page_.policy.is_public_only()) allow_local_network();
    const Json target =
        TRY(browser_.ask("Target.createTarget", {{"url", "about:blank"}, {"browserContextId", context_}}));
    const Json attached =
        TRY(browser_.ask("Target.attachToTarget", {{"targetId", at(target, "targetId")}, {"flatten", true}}));
    host_ = text_at(attached, "sessionId");
    resize();
    browser_.send("Runtime.enable", Json::object(), host_);
    browser_.send("Runtime.addBinding", {{"name", "toHost"}}, host_);
    TRY(browser_.ask("Target.setAutoAttach",
                     {{"autoAttach", true}, {"waitForDebuggerOnStart", true}, {"flatten", true}}, host_));
    browser_.send("Page.navigate", {{"url", host_url}}, host_);
    return {};
  }

  /// A browser asks its user before a page may reach this machine. Each version knows only some of these names.
  void allow_local_network() {
    for (const auto* name : {"local-network-access", "local-network", "loopback-network"}) {
      browser_.send("Browser.setPermission",
                    {{"permission", {{"name", name}}}, {"setting", "granted"}, {"browserContextId", context_}});
    }
  }

  void resize() {
    height_ = bridge_.height;
    browser_.send("Emulation.setDeviceMetricsOverride",
                  {{"width", frame_width}, {"height", height_}, {"deviceScaleFactor", 1}, {"mobile", false}}, host_);
  }

  /// Lets the page run until it has done all that it does without a user.
  Result<void> watch() {
    for (const Deadline deadline = after(time_to_open); frame_.empty();) {
      if (passed(deadline)) return fail(code::browser_failed("The browser did not open {} in time.", page_.name));
      TRY(handle_events(round_length));
    }
    const Deadline deadline = after(showing_.timeout);
    for (int calm = 0, connected = 0; !passed(deadline);) {
      active_ = false;
      TRY(handle_events(round_length));
      const Json state = TRY(evaluate(read_state, frame_));
      if (state == "gone") return fail(departure());
      calm = state == "complete" && !active_ && loads_.empty() ? calm + 1 : 0;
      connected += bridge_.is_connected() ? 1 : 0;
      const bool has_failed =
          bridge_.has_rejected_handshake() || std::ranges::any_of(seen_.findings, &Finding::is_error);
      if (calm >= rounds_to_settle && !bridge_.has_refused() && bridge_.send_refusals()) calm = 0;
      if (bridge_.has_refused()) bridge_.send_refusals();
      flush();
      if (calm >= (bridge_.is_connected() || has_failed ? rounds_to_settle : rounds_to_greet)) break;
      if (connected >= most_rounds && !awaits_script()) break;
    }
    for (const auto& [id, load] : loads_) {
      if (load.use == UrlPurpose::script) add(unloaded(page_.name, load.use, load.url, "no answer came in time"));
    }
    if (!bridge_.is_connected()) seen_.findings.push_back(bridge_.handshake_fault());
    return {};
  }

  Finding departure() const {
    return code::app_hung("{} tried to go to another page, which a host blocks, so its frame is empty.", page_.name)
        .with_hint("Do not set location. Open a link with ui/open-link, or put the page into a declared frame.");
  }

  bool awaits_script() const {
    return std::ranges::any_of(loads_, [](const auto& entry) { return entry.second.use == UrlPurpose::script; });
  }

  Result<void> take_picture() {
    const std::string png = text_at(TRY(await("Page.captureScreenshot", {{"format", "png"}}, host_)), "data");
    const Json text = TRY(evaluate(read_shown_text, frame_));
    if (png.empty()) return fail(code::browser_failed("The browser took no picture of {}.", page_.name));
    if (text.is_string()) seen_.png = from_base64(png);  // else it could show a secret, unknown to us
    seen_.text = text_at(text);
    const bool is_explained = std::ranges::any_of(seen_.findings, &Finding::is_error);
    if (!is_explained && TRY(evaluate(fmt::format("hasOneColour('{}')", png), host_)) == true) {
      const Finding blank = code::app_blank("{} shows nothing.", page_.name);
      add(showing_.opening.result.is_null() ? excused(blank, "It had no result to show.") : unless_refused(blank));
    }
    bridge_.say_goodbye();
    flush();
    return handle_events(round_length);
  }

  /// The result of a command that the page can hold up. Its events are handled meanwhile.
  Result<Json> await(std::string_view method, Json params, const std::string& session) {
    const int64_t id = browser_.send(method, std::move(params), session);
    for (const Deadline deadline = after(showing_.timeout); !passed(deadline);) {
      const Json message = TRY(browser_.receive(deadline));
      if (at(message, "id") == id) return at(message, "result");
      TRY(handle(message));
    }
    return fail(code::app_hung("{} did not answer for {}.", page_.name, describe(showing_.timeout)));
  }

  Result<Json> evaluate(std::string_view script, const std::string& session) {
    const Json params{{"expression", script}, {"returnByValue", true}, {"awaitPromise", session == host_}};
    const Json reply = TRY(await("Runtime.evaluate", params, session));
    return at(reply, "result", "value");
  }

  Result<void> handle_events(Millis length) {
    for (const auto end = WallClock::now() + length; WallClock::now() < end;) {
      const Json event = TRY(browser_.receive(after(length / 4)));
      TRY(handle(event));
    }
    return {};
  }

  Result<void> handle(const Json& event) {
    const std::string_view method = view_at(event, "method");
    const std::string session = text_at(event, "sessionId");
    const Json& params = at(event, "params");
    if (method == "Fetch.requestPaused") serve(params);
    if (session.empty() || (session != host_ && session != frame_)) return {};
    if (method == "Inspector.targetCrashed") return fail(code::app_hung("{} crashed its tab.", page_.name));
    if (method == "Target.detachedFromTarget" && at(params, "sessionId") == frame_) return fail(departure());
    if (method == "Target.attachedToTarget") attach(params);
    if (method == "Audits.issueAdded")
      note_violation(at(params, "issue", "details", "contentSecurityPolicyIssueDetails"));
    if (method == "Runtime.bindingCalled" && session == host_) hear(json_or_null(view_at(params, "payload")));
    if (session != frame_) return {};
    if (method == "Runtime.exceptionThrown") note_exception(at(params, "exceptionDetails"));
    if (method.starts_with("Network.")) follow_load(method, params);
    return {};
  }

  /// The app's frame is a target of its own, and waits to start until we listen to it.
  void attach(const Json& params) {
    const std::string session = text_at(params, "sessionId");
    if (at(params, "targetInfo", "type") == "iframe" && frame_.empty()) {
      frame_ = session;
      for (const auto* command : {"Runtime.enable", "Audits.enable", "Network.enable", "Inspector.enable"})
        browser_.send(command, Json::object(), frame_);
    }
    browser_.send("Runtime.runIfWaitingForDebugger", Json::object(), session);
  }

  void serve(const Json& paused) {
    const Json& id = at(paused, "requestId");
    const std::string url = text_at(paused, "request", "url");
    const auto parsed = net::Url::parse(url);
    const auto fulfil = [&](std::string_view html, std::string_view policy) {
      const Json headers = Json::array({{{"name", "Content-Type"}, {"value", "text/html; charset=utf-8"}},
                                        {{"name", "Content-Security-Policy"}, {"value", policy}}});
      browser_.send("Fetch.fulfillRequest",
                    {{"requestId", id}, {"responseCode", 200}, {"responseHeaders", headers}, {"body", base64(html)}});
    };
    if (url == host_url && frame_.empty()) return fulfil(host_page, host_policy);
    if (url == app_url) return fulfil(page_.html, page_.policy.header());
    if (parsed && page_.policy.declares(*parsed)) {
      browser_.send("Fetch.continueRequest", {{"requestId", id}});
    } else {
      browser_.send("Fetch.failRequest", {{"requestId", id}, {"errorReason", "BlockedByClient"}});
    }
  }

  void hear(const Json& message) {
    active_ = true;
    bridge_.receive(message);
    flush();
  }

  void flush() {
    // The message is a string in the script, so that nothing in it can be taken for code.
    for (const Json& message : std::exchange(bridge_.outbox, {}))
      browser_.send("Runtime.evaluate", {{"expression", fmt::format("toApp({})", dump(dump(message)))}}, host_);
    if (bridge_.height != height_) resize();
  }

  void follow_load(std::string_view method, const Json& params) {
    const std::string id = text_at(params, "requestId");
    if (method == "Network.requestWillBeSent" && loads_.size() < most_requests_under_way) {
      const Load load{text_at(params, "request", "url"), use_of_type(view_at(params, "type"))};
      // The end of a frame's or a worker's own request is told to another session.
      const bool ends_elsewhere = load.use == UrlPurpose::frame || text_at(params, "loaderId").empty();
      if (load.url.starts_with("http") && !ends_elsewhere) loads_[id] = load;
    }
    const auto found = loads_.find(id);
    if (found == loads_.end()) return;
    active_ = true;
    const auto& [url, use] = found->second;
    const int64_t status = integer(at(params, "response", "status")).value_or(0);
    if (method == "Network.loadingFailed" && url.starts_with(app_url)) {
      add(relative(page_.name, use, url.substr(app_url.size() - 1)));
    } else if (status >= 400) {
      add(unloaded(page_.name, use, url, fmt::format("HTTP {}", status)));
    } else if (method == "Network.loadingFailed") {
      const std::string cors = text_at(params, "corsErrorStatus", "corsError");
      const bool is_known =
          at(params, "blockedReason") == "csp" || (at(params, "canceled") == true && use != UrlPurpose::script);
      if (!is_known) add(unloaded(page_.name, use, url, cors.empty() ? text_at(params, "errorText") : cors));
    } else if (method != "Network.loadingFinished") {
      return;
    }
    loads_.erase(found);
  }

  void note_violation(const Json& violation) {
    const std::string_view kind = view_at(violation, "contentSecurityPolicyViolationType");
    if (kind.empty() || at(violation, "isReportOnly") == true) return;
    if (one_of(kind, {"kEvalViolation", "kWasmEvalViolation"}))
      return add(code::app_eval_blocked("{} tried to compile code, which a host's policy blocks.", page_.name));
    if (kind != "kURLViolation") return;  // only a policy of the page's own has other kinds
    const UrlPurpose use = use_of_directive(view_at(violation, "violatedDirective"));
    const std::string url = text_at(violation, "blockedURL");
    add(url.starts_with(app_url) ? relative(page_.name, use, url.substr(app_url.size() - 1))
                                 : undeclared(page_.name, use, url));
  }

  void note_exception(const Json& details) {
    const Json& thrown = at(details, "exception");
    const std::string said = thrown.contains("value")         ? as_text(at(thrown, "value"))
                             : thrown.contains("description") ? text_at(thrown, "description")
                                                              : text_at(details, "text");
    add(unless_refused(code::app_exception("{} threw {} at line {}.", page_.name,
                                           showing_.privacy.quote_error(said.substr(0, said.find("\n    at "))),
                                           integer(at(details, "lineNumber")).value_or(0) + 1)));
  }

  static Finding excused(Finding finding, std::string_view why) {
    finding.effect = Effect::note;
    finding.message += fmt::format(" {}", why);
    return finding;
  }

  Finding unless_refused(const Finding& finding) const {
    return bridge_.has_refused() ? excused(finding, "That came after we had refused a call.") : finding;
  }

  void add(Finding finding) {
    const auto of_its_kind = std::ranges::count(seen_.findings, finding.code, &Finding::code);
    if (std::cmp_less(of_its_kind, most_page_findings) && !has(seen_.findings, finding))
      seen_.findings.push_back(std::move(finding));
  }

  Browser& browser_;
  const Showing& showing_;
  const Page& page_;
  Bridge bridge_;
  std::string context_;
  std::string host_;  ///< these two are DevTools sessions
  std::string frame_;
  std::map<std::string, Load> loads_;
  int height_ = 0;
  bool active_ = false;  ///< the page has spoken or loaded something in this round
  Rendering seen_;
};

}  // namespace

Result<Rendering> render(Browser& browser, const Showing& showing) {
  std::unique_lock turn(browser.turn, std::defer_lock);
  {
    const Clock::Halt waiting;
    turn.lock();
  }
  auto rendering = browser.start().and_then([&] { return Tab(browser, showing).show(); });
  if (!rendering) browser.stop();  // the page may still be running, and the next one gets a new browser
  return rendering;
}

}  // namespace smoke::apps
