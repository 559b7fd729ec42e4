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

}  // namespace

Result<Json> Client::request(RpcRequest request) {
  const std::string tool = request.method == "tools/call" ? text_at(request.params, "name") : "";
  const bool may_get_task = request.params.contains("task") || at(request.params, "_meta").contains(capabilities_key);
  auto result = complete(std::move(request));
  if (result && !(may_get_task && is_task(*result))) check_result(*result, tool);
  return result;
}

void Client::check_result(const Json& result, const std::string& tool) {
  wire::Audit audit(context_.message_context);
  audit.check_result(result, tool);
  context_.report(audit);
}

/// Answers a stateless server's questions until it gives a result.
Result<Json> Client::complete(RpcRequest request) {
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

Result<Json> Client::exchange(RpcRequest request, Millis timeout) {
  auto& [method, params, input_schema, may_write, tests_session] = request;
  if (!connection_) return fail(code::session_lost("The session ended before {}.", method));
  const Json extras = method == "tools/call" ? json_or_null(options_.answers.manners.call_meta) : Json();
  for (const auto& [key, value] : members_at(extras)) params["_meta"].emplace(std::string(key), Json(value));
  if (!is_stateless()) return connection_->request(method, std::move(params), timeout);
  Json& meta = params["_meta"];
  meta["io.modelcontextprotocol/protocolVersion"] = name_of(server_.revision);
  meta.emplace("io.modelcontextprotocol/clientInfo", client_info());  // unless the user gave their own
  meta.emplace(capabilities_key, options_.answers.capabilities(server_.revision));
  const Fields headers = mirrored_headers(method, params, input_schema);
  return connection_->request(method, std::move(params), timeout, headers);
}

Result<Json::array_t> Client::list(const std::string& method, const std::string& key) {
  wire::Audit audit({method, context_.message_context.revision, is_stateless()});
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
    if (!at(result, key).empty()) pages_ = page + 1;  // an empty page at the end hides nothing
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
