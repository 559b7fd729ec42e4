#include "apps/bridge.hpp"

#include "base/codes.hpp"
#include "mcp/transport.hpp"

namespace smoke::apps {
namespace {

constexpr std::string_view apps_revision = "2026-01-26";
constexpr int denied = -32000;

Json reply_to(const Json& id, Json result) {
  return object_of({{"jsonrpc", "2.0"}, {"id", id}, {"result", std::move(result)}});
}

Json error_for(const Json& id, int code, std::string_view message) {
  return object_of({{"jsonrpc", "2.0"}, {"id", id}, {"error", {{"code", code}, {"message", message}}}});
}

Json notification(std::string_view method, Json params) {
  return object_of({{"jsonrpc", "2.0"}, {"method", method}, {"params", std::move(params)}});
}

/// What the official host's schema finds wrong with the params of ui/initialize; empty if nothing.
std::string flaw_in_greeting(const Json& params) {
  if (!at(params, "appInfo").is_object())
    return params.contains("clientInfo") ? "has clientInfo in place of appInfo" : "has no appInfo";
  if (!at(params, "appInfo", "name").is_string() || !at(params, "appInfo", "version").is_string())
    return "lacks appInfo.name or appInfo.version";
  if (!at(params, "appCapabilities").is_object()) return "has no appCapabilities";
  if (!at(params, "protocolVersion").is_string()) return "has no protocolVersion";
  return "";
}

}  // namespace

void Bridge::receive(const Json& message) {
  const std::string method = text_at(message, "method");
  if (at(message, "jsonrpc") != "2.0") {
    if (method == "ui/initialize") handshake_flaw_ = R"(lacks "jsonrpc": "2.0")";
  } else if (!message.contains("id")) {
    hear(method, at(message, "params"));
  } else if (!method.empty()) {
    answer(at(message, "id"), method, at(message, "params"));
  }
}

void Bridge::answer(const Json& id, const std::string& method, const Json& params) {
  if (method == "ui/initialize") return greet(id, params);
  if (method == "initialize") handshake_flaw_ = "goes by the name initialize";
  if (one_of(method, {"tools/call", "resources/read", "resources/list", "resources/templates/list", "prompts/list"}))
    return pass_on(id, method, params);
  // The page is told that these were done, and nothing is opened, saved or sent.
  if (one_of(method, {"ping", "ui/open-link", "ui/download-file", "ui/message", "ui/update-model-context"}))
    return outbox.push_back(reply_to(id, Json::object()));
  if (method == "ui/request-display-mode") return outbox.push_back(reply_to(id, {{"mode", "inline"}}));
  outbox.push_back(error_for(id, mcp::rpc_code::method_not_found, "Method not found"));
}

void Bridge::pass_on(const Json& id, const std::string& method, const Json& params) {
  auto result = forward_(method, params);
  if (result) return outbox.push_back(reply_to(id, std::move(*result)));
  if (result.error().is(code::app_call_refused))
    return refusals_.push_back(error_for(id, denied, "mcp-smoke makes only calls that are known to be safe"));
  // Our own message may hold the server's URL, and with it a key.
  const Json& error = result.error().evidence.rpc_error;
  outbox.push_back(error_for(id, denied, "The server did not answer"));
  if (error.is_object()) outbox.back()["error"] = error;
}

void Bridge::greet(const Json& id, const Json& params) {
  handshake_flaw_ = flaw_in_greeting(params);
  if (!handshake_flaw_.empty())
    return outbox.push_back(error_for(id, mcp::rpc_code::invalid_params, "ui/initialize " + handshake_flaw_));
  stage_ = Stage::greeted;
  Json capabilities{{"sandbox", {{"csp", page_.policy.declared()}}}};
  for (const auto* offered : {"openLinks", "downloadFile", "serverTools", "serverResources", "logging"})
    capabilities[offered] = Json::object();
  for (const auto* offered : {"message", "updateModelContext"}) capabilities[offered]["text"] = Json::object();
  const Json context{{"toolInfo", {{"tool", opening_.tool}}},
                     {"theme", "light"},
                     {"displayMode", "inline"},
                     {"availableDisplayModes", Json::array({"inline"})},
                     {"containerDimensions", {{"width", frame_width}, {"maxHeight", most_frame_height}}},
                     {"locale", "en-US"},
                     {"platform", "web"}};
  outbox.push_back(reply_to(id, {{"protocolVersion", apps_revision},
                                 {"hostInfo", {{"name", "mcp-smoke"}, {"version", SMOKE_VERSION}}},
                                 {"hostCapabilities", capabilities},
                                 {"hostContext", context}}));
}

void Bridge::hear(std::string_view method, const Json& params) {
  if (method == "ui/initialize") handshake_flaw_ = "has no id";
  if (method == "ui/notifications/size-changed" && at(params, "height").is_number())
    height = static_cast<int>(std::clamp<double>(at(params, "height").get<double>(), 1, most_frame_height));
  if (method != "ui/notifications/initialized" || stage_ != Stage::greeted) return;
  stage_ = Stage::connected;
  if (opening_.result.is_null()) return;
  outbox.push_back(notification("ui/notifications/tool-input", {{"arguments", opening_.arguments}}));
  outbox.push_back(notification("ui/notifications/tool-result", opening_.result));
}

bool Bridge::send_refusals() {
  if (refusals_.empty()) return false;
  append(outbox, std::exchange(refusals_, {}));
  has_refused_ = true;
  return true;
}

void Bridge::say_goodbye() {
  if (!is_connected()) return;
  outbox.push_back(notification("ui/resource-teardown", {{"reason", "The test is over."}}));
  outbox.back()["id"] = "teardown";
}

Finding Bridge::handshake_fault() const {
  if (stage_ == Stage::greeted) {
    return code::app_handshake_failed("{} never sent ui/notifications/initialized, so it gets no data.", page_.name)
        .with_hint("Send that notification once ui/initialize is answered.");
  }
  if (handshake_flaw_.empty())
    return code::app_handshake_failed("{} never sent ui/initialize, so it gets no data.", page_.name);
  return code::app_handshake_failed("The ui/initialize of {} {}.", page_.name, handshake_flaw_)
      .with_hint("Send ui/initialize as a request with appInfo, appCapabilities and protocolVersion.");
}

}  // namespace smoke::apps
