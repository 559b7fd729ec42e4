#include "mcp/client.hpp"

#include <set>

#include "base/codes.hpp"
#include "mcp/mirror.hpp"

namespace smoke::mcp {
namespace {

constexpr size_t max_pages = 1000;
constexpr size_t max_list_bytes = 2 * max_message_bytes;
/// How long the TypeScript client waits before a round in which nothing was asked.
constexpr Millis polling_pause = 250ms;
constexpr const char* capabilities_key = "io.modelcontextprotocol/clientCapabilities";

/// Changes `params` into those of the next round of an `input_required` exchange.
Result<void> answer_round(const Json& result, Json& params, const Answers& answers, const Context& context) {
  params.erase("inputResponses");
  params.erase("requestState");
  for (const auto& [key, question] : members_at(result, "inputRequests")) {
    auto answer = answers.answer(question, context);
    if (!answer)
      return fail(
          code::question_unanswered("It cannot go on without an answer to {}.", excerpt(text_at(question, "method"))));
    params["inputResponses"][key] = std::move(*answer);
  }
  if (result.contains("requestState")) params["requestState"] = at(result, "requestState");
  return {};
}

/// Whether an error is about the request itself, which may then have run, rather than about its session.
bool reached_its_handler(const std::string& method, const Evidence& refusal) {
  using namespace rpc_code;
  if (refusal.has_rpc_code(invalid_params) || refusal.has_rpc_code(method_not_found)) return true;
  if (refusal.mentions("session") || refusal.mentions("initializ") || trim(refusal.said()).empty()) return false;
  if (refusal.rpc_error.is_null()) return refusal.status == 400 && !is_harmless(method);
  const auto has_code = [&](int code) { return refusal.has_rpc_code(code); };
  return !is_harmless(method) ||
         std::ranges::none_of(std::array{transport_error, session_not_found, invalid_request}, has_code);
}

/// A tool may pass on the 401 of what stands behind it, but with no challenge and as an error of its own.
bool may_come_from_tool(const Evidence& refusal) {
  return !refusal.rpc_error.is_null() && !find_field(refusal.headers, "WWW-Authenticate");
}

/// Fails if a refusal that we have given up on is the run's doing, and not the server's.
Result<void> check_crowding(const net::Caller& caller, net::Stake stake, const Finding& refusal,
                            std::string_view method) {
  const int status = refusal.evidence.status;
  const bool is_crowded_call = stake != net::Stake::nothing && caller.is_crowding(status) && !caller.is_refused_alone();
  if (!is_crowded_call && !caller.has_spent_allowance(status)) return {};
  if (!caller.may_have_run(stake))
    return fail(code::origin_crowded("The run has used up the rate limit of its origin. {}", refusal.message));
  return fail(code::origin_crowded(
      "Its origin refused {} under this run's load. That may have run, so it was not sent again. {}", method,
      refusal.message));
}

}  // namespace

Result<Json> Client::request(Request request) {
  const std::string tool = request.method == "tools/call" ? text_at(request.params, "name") : "";
  const bool may_get_task = request.params.contains("task") || at(request.params, "_meta").contains(capabilities_key);
  auto result = complete(std::move(request));
  if (result && !(may_get_task && is_task(*result))) check_result(*result, tool);
  return result;
}

void Client::check_result(const Json& result, const std::string& tool) {
  wire::Audit audit(context_.occasion);
  audit.check_result(result, tool);
  context_.report(audit);
}

/// Answers a stateless server's questions until it gives a result.
Result<Json> Client::complete(Request request) {
  const std::string& method = request.method;
  for (int round = 0; round <= max_question_rounds; ++round) {
    Json result = TRY(exchange_with_recovery(request));
    if (!is_stateless() || at(result, "resultType") != "input_required") return result;
    if (members_at(result, "inputRequests").empty()) {
      if (!at(result, "requestState").is_string()) {
        return fail(
            code::rpc_malformed("The {} result is input_required, with no inputRequests or requestState.", method));
      }
      if (!pause(polling_pause, context_.run.stop)) return fail(interruption());
    }
    if (request.params.is_null()) request.params = Json::object();
    TRY(answer_round(result, request.params, options_.answers, context_));
  }
  return fail(code::limit_exceeded("During {} it asked more than the limit of {} rounds of questions.", method,
                                   max_question_rounds));
}

Result<Json> Client::exchange(Request request, Millis timeout) {
  auto& [method, params, input_schema, may_write, tests_session] = request;
  if (!connection_) return fail(code::session_lost("The session ended before {}.", method));
  if (!is_stateless()) return connection_->request(method, std::move(params), timeout);
  Json& meta = params["_meta"];
  meta["io.modelcontextprotocol/protocolVersion"] = name_of(server_.revision);
  meta.emplace("io.modelcontextprotocol/clientInfo", client_info());  // unless the user gave their own
  meta.emplace(capabilities_key, capabilities());
  const Fields headers = mirrored_headers(method, params, input_schema);
  return connection_->request(method, std::move(params), timeout, headers);
}

/// Sends a request again only after the server has refused it outright, so nothing is ever done twice.
Result<Json> Client::exchange_with_recovery(const Request& request) {
  auto reply = exchange(request, options_.timeout);
  if (const auto refusal = std::exchange(doubtful_refusal_, {}); refusal && reply)
    report_refused_notification(*refusal);
  const auto lost_session = [&] { return !reply && may_have_lost_session(request, reply.error().evidence); };
  if (lost_session() && request.tests_session && reply.error().evidence.status != 401) return reply;
  if (lost_session() && !request.may_write && !std::exchange(restarted_, true)) {
    const int status = reply.error().evidence.status;
    const int refusals_before = refusals_;
    connection_.reset();
    TRY(open({server_.transport, server_.revision}));
    reply = exchange(request, options_.timeout);
    if (reply && refusals_ == refusals_before) {  // else it was the token that had gone stale
      context_.notes.add(code::session_restarted("It lost the session and answered {} with {}{}. A new session worked.",
                                                 request.method, status,
                                                 status == 404 ? "" : ", where 404 is required"));
    }
  }
  while (!reply && !(request.may_write && may_come_from_tool(reply.error().evidence)) &&
         TRY(recover(reply.error(), request.method, request.may_write))) {
    reply = exchange(request, options_.timeout);
  }
  if (!lost_session()) return reply;
  const Finding& fault = reply.error();
  if (fault.evidence.status != 404 && !fault.evidence.mentions("session")) return reply;
  if (!request.may_write)
    return fail(code::session_lost("It lost its session again after a new initialize. {}", fault.message));
  return fail(
      code::session_lost("It lost its session. The request may have run, so it was not sent again. {}", fault.message));
}

bool Client::may_have_lost_session(const Request& request, const Evidence& refusal) const {
  if (!refusal.in_session || reached_its_handler(request.method, refusal)) return false;
  // The specification asks for 404. Deployed servers also use 400, and 401 with a token that is good.
  return refusal.status == 401 ? authorized() || route_.has_headers : one_of(refusal.status, {400, 404});
}

Result<bool> Client::recover(const Finding& fault, const std::string& method, bool may_write) {
  const int status = fault.evidence.status;
  if (fault.is(code::http_unauthorized, code::http_forbidden)) {
    ++refusals_;
    if (route_.authorizer == nullptr || !options_.renew_credentials) return false;
    Findings findings;
    auto again = route_.authorizer->handle_refusal(fault.evidence, findings);
    for (Finding& finding : findings) context_.notes.add(std::move(finding));
    return again.map_error([](const Finding& why) { return why.with_evidence({}); });  // it is not the server's
  }
  if (!net::means_busy(status)) return false;

  const bool from_handler = !at(json_or_null(fault.evidence.body), "id").is_null();
  const auto stake = is_harmless(method)         ? net::Stake::nothing
                     : may_write || from_handler ? net::Stake::anything
                                                 : net::Stake::a_safe_call;
  net::Caller& caller = context_.caller;
  const auto waited = caller.wait_to_retry(stake, options_.timeout);
  if (context_.run.stop.stop_requested()) return fail(interruption());
  if (!waited) {
    if (!from_handler) TRY(check_crowding(caller, stake, fault, method));
    return false;
  }
  context_.notes.add(
      caller.may_be_crowding(status)
          ? code::paced("Its origin answered {} with {} under this run's load, so we slowed down and tried again.",
                        method, status)
          : code::retried("It answered {} with {} and Retry-After, so we waited {} and tried again.", method, status,
                          describe(*waited)));
  return true;
}

Result<Json::array_t> Client::list(const std::string& method, const std::string& key) {
  wire::Audit audit({method, context_.occasion.revision, is_stateless()});
  auto items = read_pages(method, key, audit);
  context_.report(audit);
  return items;
}

Result<Json> Client::find_tool(const std::string& name) {
  wire::Audit unreported({"tools/list"});
  const auto tools = TRY(read_pages("tools/list", "tools", unreported));
  const auto found = std::ranges::find(tools, name, [](const Json& tool) { return text_at(tool, "name"); });
  return found == tools.end() ? Json::object() : *found;
}

Result<Json::array_t> Client::read_pages(const std::string& method, const std::string& key, wire::Audit& audit) {
  pages_ = 0;
  size_t bytes = 0;
  Json::array_t items;
  Json params;
  std::set<size_t> cursors;  // hashed, since one may be megabytes long
  for (size_t page = 0; page < max_pages; ++page) {
    // An empty cursor is a real one, but some servers mean "the end" by it: they repeat a page or refuse it.
    const bool after_empty_cursor = at(params, "cursor") == "";
    const auto ends_oddly = [&] {
      context_.notes.add(code::cursor_repeats("{} uses an empty nextCursor to mark the end.", method));
      return std::move(items);
    };
    auto reply = complete({method, params});
    if (!reply && after_empty_cursor && reply.error().evidence.has_rpc_code(rpc_code::invalid_params))
      return ends_oddly();
    Json result = TRY(std::move(reply));
    if (!at(result, key).is_array())
      return fail(code::rpc_malformed("The {} result has no \"{}\" array.", method, key));
    if (after_empty_cursor && !items.empty() && has(items, first_at(result, key))) return ends_oddly();
    audit.check_result(result);
    if (!at(result, key).empty()) ++pages_;
    std::ranges::move(result[key], std::back_inserter(items));

    const Json& cursor = at(result, "nextCursor");
    if (!cursor.is_string()) return items;
    if (!cursors.insert(std::hash<Json>()(cursor)).second) {
      if (cursor == "") return ends_oddly();
      return fail(
          code::cursor_loop("{} gave the cursor {} twice, so its pages never end.", method, excerpt(dump(cursor))));
    }
    if ((bytes += connection_->bytes_received) > max_list_bytes)
      return fail(code::limit_exceeded("The pages of {} are over the limit of 64 MiB in a list.", method));
    params = {{"cursor", cursor}};
  }
  return fail(code::limit_exceeded("{} has more than the limit of 1,000 pages.", method));
}

}  // namespace smoke::mcp
