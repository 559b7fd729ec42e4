// mcp-smoke call [TARGET] METHOD [--params JSON|@FILE]
// mcp-smoke call [TARGET] -
#include "cmd/call_dry_run.hpp"
#include "cmd/commands.hpp"
#include "cmd/forms.hpp"
#include "cmd/one_server.hpp"
#include "platform/system.hpp"

namespace smoke::cmd {
namespace {

constexpr std::string_view tool_example =
    R"(A tool is called with: tools/call --params '{"name": "TOOL", "arguments": {}}')";

/// Gives the next requests, or none when there are no more.
using NextRequests = std::function<Result<UserRequests>()>;

/// Sends the user's requests in one session, and prints a reply for each.
struct Sender {
  const OpenSession& session;
  const Json& handshake;
  bool prints_lines;
  Findings faults;
  bool all_succeeded = true;

  /// An error from the server does not stop the later requests. A request that got no answer does, and so does a
  /// reader that has gone.
  Result<void> send_all(UserRequests batch, const NextRequests& next) {
    while (!batch.empty()) {
      for (const UserRequest& request : batch) {
        if (!print_reply(request, send(request)) || !session.context.run.console.out.text) return {};
      }
      batch = TRY(next());
    }
    return {};
  }

  Result<Json> send(UserRequest request) const {
    if (request.method == "initialize") return handshake;
    if (request.method != "tools/call") return session.send(request.method, std::move(request.params));
    const safe_tools::Tool tool = TRY(look_up(request.tool()));
    Run& run = session.context.run;
    if (!prints_lines && standard_input_is_terminal() && run.console.err.columns > 0) {
      Json arguments =
          TRY(Forms(run).complete_arguments(tool.name, tool.input_schema, at(request.params, "arguments")));
      if (!arguments.is_null()) request.params["arguments"] = std::move(arguments);
    }
    return session.send(request.method, std::move(request.params), tool);
  }

  /// Only the tool's definition says which arguments a stateless call repeats in headers, and what the result must
  /// be. It is read for each call, since an earlier request may have changed the list.
  Result<safe_tools::Tool> look_up(const std::string& name) const {
    const auto listed = session.client.find_tool(name);
    if (!listed && session.client.mirrors_headers()) return fail(listed.error());
    if (!listed) {
      session.context.notes.add(
          code::schema_not_checked("The tool's outputSchema is unknown. {}", listed.error().message));
    }
    return safe_tools::Tool::from_wire(listed.value_or(Json::object()));
  }

  /// False if the server did not answer.
  bool print_reply(const UserRequest& request, const Result<Json>& reply) {
    Console& console = session.context.run.console;
    const auto print = [&](const Json& value) {
      prints_lines ? console.print_json_line(value) : console.print_json(value);
    };
    all_succeeded &= reply && at(*reply, "isError") != true;
    if (reply) {
      print(*reply);
      return true;
    }
    const Json& error = reply.error().evidence.rpc_error;
    if (!error.is_null()) print({{"error", error}});
    const bool lacks_tool = request.method == "tools/call" ? request.tool().empty()
                                                           : !contains(request.method, "/") && request.method != "ping";
    const bool is_slip = lacks_tool && reply.error().is(code::rpc_error);
    faults.push_back(is_slip ? reply.error().with_hint(std::string(tool_example)) : reply.error());
    return !error.is_null();
  }
};

Result<void> check_call_operands(const Options& options) {
  const auto is_target = [](const std::string& word) {
    return contains(word, "://") || (contains(word, ".") && (file_exists(word) || !contains(word, "/")));
  };
  if (options.operands.empty() || options.operands.size() > 2 || is_target(options.operands.back())) {
    return cannot_run(
        "call takes a target and a method.\nFor example: mcp-smoke call https://example.com/mcp tools/list\n{}",
        tool_example);
  }
  if (options.operands.back() != "-") return {};
  if (!options.params.empty()) return cannot_run("--params does not go with -.\nPut \"params\" in each line.");
  if (options.elicitation == Elicitation::ask && !standard_input_is_terminal())
    return cannot_run("--elicit ask needs standard input, which has the requests.\nUse --elicit FILE.");
  return {};
}

Result<UserRequests> refuse_forbidden(UserRequests requests, const safe_tools::CallPolicy& policy) {
  for (const UserRequest& request : requests) {
    if (const auto reason = request.method == "tools/call" ? policy.why_forbidden(request.tool()) : std::nullopt)
      return cannot_run("{} was not called: {}.\nTurn it on there first.", request.tool(), *reason);
  }
  return requests;
}

}  // namespace

Result<Exit> call(Run& run, const Options& options) {
  TRY(check_call_operands(options));
  const std::string& method = options.operands.back();
  const bool reads_lines = method == "-";
  Options targets = options;
  targets.operands.pop_back();
  const PlannedRun planned = TRY(plan_one_server(run, targets));
  const PlannedServer& server = planned.plan.servers.front();

  RequestLines lines(planned.shared->variables, run.stop);
  const NextRequests next = [&]() -> Result<UserRequests> {
    if (!reads_lines) return UserRequests();
    return refuse_forbidden(TRY(lines.next_batch()), server.calls);
  };
  UserRequests first = TRY(next());
  if (!reads_lines) {
    const UserRequest only = TRY(request_from_flags(method, options.params, planned.shared->variables));
    first = TRY(refuse_forbidden({only}, server.calls));
  }
  if (first.empty()) return cannot_run("Standard input has no request.\nWrite one {{\"method\", \"params\"}} a line.");
  if (options.dry_run) {
    UserRequests more = TRY(next());
    while (!more.empty()) {
      append(first, more);
      more = TRY(next());
    }
    return print_requests(run, server, first, options).map([] { return Exit::passed; });
  }

  Json handshake;
  mcp::ClientOptions client = client_options_for(run, server, options);
  client.on_handshake = [&](const Json& result) { handshake = result; };
  bool succeeded = false;
  const auto work = [&](const OpenSession& session) {
    Sender sender{session, handshake, reads_lines};
    if (const auto sent = sender.send_all(std::move(first), next); !sent)
      sender.faults.push_back(code::run_refused("{}", sent.error().message).with_hint(sent.error().hint));
    succeeded = sender.all_succeeded;
    return sender.faults;
  };
  const Exit exit = print_session_end(run, TRY(with_session(run, planned, client, work)));
  return exit == Exit::passed && !succeeded ? Exit::failed : exit;
}

}  // namespace smoke::cmd
