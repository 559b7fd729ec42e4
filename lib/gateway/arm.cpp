#include "gateway/arm.hpp"

#include "base/codes.hpp"
#include "base/regex.hpp"
#include "base/shell.hpp"

namespace smoke::gateway {
namespace {

constexpr Millis request_limit = 70s;
constexpr Millis operation_limit = 3min;
constexpr Millis longest_retry_after = 2min;
constexpr int max_retries = 4;
constexpr int max_pages = 1000;

std::string describe_error(const Json& body) {
  return fmt::format("{}: {}", excerpt(text_at(body, "error", "code")),
                     excerpt(text_at(body, "error", "message"), 500));
}

/// What Azure's mandatory MFA wants the next sign-in to prove, in base64. Empty if the response has no such challenge.
std::string claims_challenge(const net::Response& response) {
  static const Regex claims(R"re((?i)\bclaims\s*=\s*"?([\w+/-]+=*)(?:[",\s]|$))re");
  const std::string header = response.header("WWW-Authenticate");
  const auto match = contains(lower(header), "insufficient_claims") ? claims.find(header) : std::nullopt;
  return match ? std::string((*match)[1]) : "";
}

bool has_error_code(const net::Response& response, std::string_view code) {
  return iequals(text_at(json_or_null(response.body), "error", "code"), code);
}

/// The next step after one of ARM's error codes. A plain `az login` reuses its token, so it does not help with MFA.
constexpr auto hints_by_error_code = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"RequestDisallowedByAzure", "Azure may want MFA. Run `az logout`, then `az login` with MFA."},
    {"RequestDisallowedByPolicy",
     "On a write this often means that Azure wants MFA. Run `az logout`, then `az login` with MFA, or ask who owns the "
     "policy."},
    {"ScopeLocked", "A lock on the gateway forbids this request. Ask the gateway's owner to lift it."},
});

std::string hint_for_refusal(const net::Response& response, const Principal& caller) {
  if (const std::string claims = claims_challenge(response); !claims.empty()) {
    Texts command{"az", "login", "--claims-challenge", claims};
    if (!caller.tenant_id.empty()) append(command, Texts{"--tenant", caller.tenant_id});
    return fmt::format("Azure wants MFA. Run `{}` (az 2.76 or later), and renew MCP_SMOKE_ARM_TOKEN if you set it.",
                       shell_join(command));
  }
  for (const auto& [error_code, hint] : hints_by_error_code) {
    if (has_error_code(response, error_code)) return std::string(hint);
  }
  return std::string(response.status == 401 ? "Run `az login`, or set a current MCP_SMOKE_ARM_TOKEN."
                                            : code::arm_failed.hint);
}

Finding refusal(const net::Request& request, const net::Response& response, const Principal& caller) {
  const Json body = json_or_null(response.body);
  std::string message = fmt::format("{} {} answered {}, {}", request.method, request.url.path, response.status,
                                    body.contains("error") ? describe_error(body) : excerpt(response.body));
  for (const auto* name : {"x-ms-request-id", "x-ms-correlation-request-id"}) {
    if (const auto id = response.header(name); !id.empty()) message += fmt::format(" ({} {})", name, excerpt(id));
  }
  const Finding finding = request.method == "DELETE" && has_error_code(response, "ScopeLocked")
                              ? code::delete_locked("The gateway has a delete lock. {}", message)
                              : code::arm_failed("{}", message).with_hint(hint_for_refusal(response, caller));
  return finding.with_evidence({.status = response.status});
}

bool is_transient(const Result<net::Response>& reply, std::string_view method) {
  if (!reply) {
    return reply.error().is(code::connection_lost, code::connection_refused, code::host_unreachable, code::dns_failed,
                            code::timeout);
  }
  // A resource that is still being made refuses its deletion with 409.
  const bool is_busy = reply->status == 409 && method == "DELETE" && !has_error_code(*reply, "ScopeLocked");
  return is_busy || one_of(reply->status, {408, 429}) || reply->status >= 500;
}

bool has_ended(std::string_view state) { return one_of(lower(state), {"succeeded", "failed", "canceled"}); }

}  // namespace

Result<net::Response> ArmClient::send_once(net::Request request) {
  const std::scoped_lock place(arm_.in_flight);
  if (stop_.stop_requested()) return fail(interruption());
  const bool creates = request.method == "PUT";
  const auto transfer = http_.start(std::move(request));
  auto reply = http_.finish(*transfer, request_limit);
  if (creates && http_.interrupted()) {  // let it land, or the cleanup could overtake it
    http_.ignore_interrupt();
    reply = http_.finish(*transfer, 2s);
  }
  write_in_doubt_ |= creates && !reply;
  return reply;
}

Result<net::Response> ArmClient::send(const std::string& method, const std::string& link, const Json& body) {
  const auto url = arm_.endpoint.resolve(replace_all(link, " ", "%20"));
  if (!url || !url->shares_origin(arm_.endpoint) || url->has_user_info) {
    return fail(code::arm_foreign_link("ARM gave a link to {}, which is not {}.", url ? url->origin() : excerpt(link),
                                       arm_.endpoint.origin()));
  }
  net::Request request{.method = method, .url = *url, .follow_redirects = false};
  if (!body.is_null()) {
    request.headers = {{"Content-Type", "application/json"}};
    request.body = dump(body);
  }
  bool renewed = false;
  for (int retries = 0;; ++retries) {
    const std::string token = TRY(arm_.token.get(stop_));
    request.credentials = {{"Authorization", "Bearer " + token}};
    auto reply = send_once(request);
    if (reply && reply->ok()) return std::move(*reply);
    if (reply && reply->status == 401 && !std::exchange(renewed, true) && arm_.token.discard(token)) continue;

    const Millis back_off = 100ms * (1U << static_cast<unsigned>(retries));
    const Millis wait = std::max(back_off, reply ? net::retry_after(reply->headers).value_or(0ms) : 0ms);
    const bool again = retries < max_retries && is_transient(reply, method) && wait <= longest_retry_after;
    if (again ? !pause(wait, stop_) : stop_.stop_requested()) return fail(interruption());
    if (again) continue;
    if (reply) return fail(refusal(request, *reply, arm_.token.caller()));
    return fail(code::arm_failed("ARM could not be reached. {}", reply.error().message).with_hint(reply.error().hint));
  }
}

Result<Json> ArmClient::await_operation(const net::Response& started, const std::string& what) {
  const std::string status_link = started.header("Azure-AsyncOperation");
  const std::string result_link = started.header("Location");
  Backoff backoff(operation_limit, stop_);
  net::Response polled = started;
  do {
    if (!pause(std::min(net::retry_after(polled.headers).value_or(0ms), longest_retry_after), stop_)) break;
    polled = TRY(send("GET", status_link.empty() ? result_link : status_link));
    Json body = json_or_null(polled.body);
    if (status_link.empty() && polled.status != 202) return body;
    const std::string state = status_link.empty() ? "" : text_at(body, "status");
    if (iequals(state, "Succeeded")) return json_or_null(started.body);
    if (has_ended(state)) return fail(code::arm_failed("{} ended as {}, {}", what, state, describe_error(body)));
  } while (backoff.wait());
  return fail(stop_.stop_requested() ? interruption()
                                     : code::arm_failed("{} did not end in {}.", what, describe(operation_limit)));
}

Result<Json> ArmClient::call(const std::string& method, const std::string& path, const Json& body) {
  const std::string what = method + " " + path.substr(0, path.find('?'));
  const net::Response response = TRY(send(method, path, body));
  const bool has_status = !response.header("Azure-AsyncOperation").empty();
  const bool has_result = !response.header("Location").empty();
  Json result = json_or_null(response.body);
  if (one_of(response.status, {201, 202}) && (has_status || has_result)) {
    auto ended = await_operation(response, what);
    write_in_doubt_ |= method == "PUT" && !ended;
    result = TRY(std::move(ended));
    if (method == "PUT") result = TRY(call("GET", path));
    if (method == "POST" && has_status && has_result) result = TRY(call("GET", response.header("Location")));
  }
  for (Backoff backoff(operation_limit, stop_); method == "PUT"; result = TRY(call("GET", path))) {
    const std::string state = text_at(result, "properties", "provisioningState");
    if (state.empty() || iequals(state, "Succeeded")) break;
    if (has_ended(state) || !backoff.wait()) {
      return fail(stop_.stop_requested()
                      ? interruption()
                      : code::arm_failed("{} left the resource in the state {}.", what, excerpt(state)));
    }
  }
  return result;
}

Result<Json> ArmClient::find(const std::string& path) {
  auto found = call("GET", path);
  return found || found.error().evidence.status != 404 ? found : Json();
}

Result<void> ArmClient::remove(const std::string& path) {
  const auto removed = call("DELETE", path);
  return removed || removed.error().evidence.status == 404 ? Result<void>() : fail(removed.error());
}

Result<void> ArmClient::list(const std::string& path, const std::function<void(const Json&)>& take) {
  std::string link = path;
  for (int page = 0; page < max_pages; ++page) {
    const Json reply = TRY(call("GET", link));
    // Taking a garbled list for an empty one would have us install what is already there.
    if (!reply.is_object() || !at(reply, "error").is_null()) {
      return fail(code::arm_failed("GET {} answered with something other than a list.", path));
    }
    for (const Json& item : list_at(reply, "value")) take(item);
    link = text_at(reply, "nextLink");
    if (link.empty()) return {};
  }
  return fail(code::arm_failed("GET {} has more than the limit of 1,000 pages.", path));
}

}  // namespace smoke::gateway
