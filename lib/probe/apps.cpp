// The MCP Apps that a server's tools name: --deep reads them, and --render also opens them in a browser.
#include "apps/render.hpp"
#include "base/codes.hpp"
#include "probe/app_calls.hpp"

namespace smoke {
namespace {

constexpr size_t max_apps = 50;

/// Reads and checks one server's MCP Apps, and renders them under --render.
class AppProbe {
 public:
  AppProbe(Session& session, bool renders) : session_(session) {
    if (renders) calls_.emplace(session);
  }

  void run() {
    std::map<std::string, apps::OpeningCall> openings;
    for (const auto& tool : session_.tools) {
      if (!tool.app_uri.empty()) openings[tool.app_uri];
    }
    if (openings.empty()) return;
    const size_t named = openings.size();
    if (named > max_apps) openings.erase(std::next(openings.begin(), max_apps), openings.end());
    for (auto& [uri, opening] : openings) {
      if (calls_) opening = calls_->opening_for(uri);
    }
    if (session_.connection_failed()) return;
    session_.step(StepKind::apps, [&](Step& step) -> Result<void> {
      check_tools();
      for (const auto& [uri, opening] : openings) TRY(check(uri, opening, step));
      step.result = fmt::format("{} {}", openings.size(), calls_ ? "rendered" : "checked");
      if (calls_ && !calls_->called().empty()) *step.result += "; pages called " + join(calls_->called(), ", ");
      if (!calls_ || named <= max_apps) return {};
      return fail(code::limit_exceeded("It has {} apps, and only {} were rendered.", named, max_apps));
    });
  }

 private:
  void check_tools() {
    for (const auto& tool : session_.tools) {
      for (const auto* key : {"csp", "permissions"}) {
        if (at(tool.app_meta, key).is_null()) continue;
        session_.notes.add_distinct(code::app_policy_misplaced(
            "The tool {} has _meta.ui.{}, which hosts read only on the resource.", excerpt(tool.name), key));
      }
    }
  }

  Result<void> check(const std::string& uri, const apps::OpeningCall& opening, Step& step) {
    apps::Page page = TRY(read(uri, step));
    if (!calls_) {
      add(apps::check_tags(page));
      return {};
    }
    const auto* http = http_of(session_.target.endpoint);
    if (http != nullptr && !http->url.is_loopback()) page.policy.keep_from_local_network();
    const std::string tool = excerpt(view_at(opening.tool, "name"));
    if (opening.result.is_null()) {
      session_.notes.add_distinct(
          code::app_without_result("{} was opened with no data, since no safe call of {} worked.", page.name, tool));
    }
    const auto forward = std::bind_front(&AppCalls::forward, &*calls_, page.name);
    auto rendering = TRY(apps::render(*session_.options.browser,
                                      {page, opening, forward, session_.privacy, session_.options.client.timeout}));
    add(std::move(rendering.findings));
    if (session_.privacy.preview != mcp::Preview::none && !rendering.png.empty())
      session_.result.pictures.push_back({page.name, std::move(rendering.png), std::move(rendering.text)});
    return {};
  }

  void add(Findings findings) {
    for (Finding& finding : findings) session_.notes.add_distinct(std::move(finding));
  }

  Result<apps::Page> read(const std::string& uri, Step& step) {
    if (!uri.starts_with("ui://"))
      return fail(code::app_invalid("A tool names {} as its app, which is not a ui:// resource.", excerpt(uri)));
    const auto result = session_.client.request({"resources/read", {{"uri", uri}}});
    if (!result && result.error().evidence.rpc_error.is_null()) return fail(result.error());
    if (!result) return fail(code::app_invalid("The app {} cannot be read. {}", excerpt(uri), result.error().message));
    const Json& item = first_at(*result, "contents");
    const Json& meta = at(item, "_meta", "ui");
    auto page = apps::read_page(uri, item, meta);
    if (!page) session_.recorder.keep_result(mcp::Recorder::Need::as_error);
    if (page && meta.is_null()) page = apps::read_page(uri, item, listed_meta(uri));
    if (!page) step.ending = Step::Ending::answered;
    return page;
  }

  /// Hosts fall back on the resource's entry in the list, which a server need not have.
  const Json& listed_meta(const std::string& uri) {
    if (!listed_ && session_.client.server().offers("resources"))
      listed_ = session_.client.list("resources/list", "resources").value_or(Json::array_t());
    for (const Json& entry : listed_ ? *listed_ : no_items) {
      if (at(entry, "uri") == uri) return at(entry, "_meta", "ui");
    }
    return null_json;
  }

  Session& session_;
  std::optional<AppCalls> calls_;  ///< if it renders
  std::optional<Json::array_t> listed_;
};

}  // namespace

void check_apps(Session& session, Breadth breadth) {
  AppProbe(session, session.options.browser && breadth == Breadth::as_asked).run();
}

}  // namespace smoke
