// What the files that make tool calls share.
#pragma once

#include "probe/session.hpp"
#include "safe_tools/judge.hpp"

namespace smoke {

/// How much of the plan a session carries out. The second session of --protocol all makes only one call.
enum class Breadth { one_call, as_asked };

/// tool_call.cpp: sends the call, and records it in the step.
Result<Json> send_call(Session& session, const safe_tools::Tool& tool, const safe_tools::Call& call, Step& step);
Result<void> judge_result(Session& session, const safe_tools::Tool& tool, const Json& result, const Texts& expected,
                          Step& step);
Result<void> check_text(Session& session, const std::string& tool, const Json& result, const Texts& expected);
/// Puts the result in the step, as far as the report may hold it.
void keep_preview(const Session& session, const Json& result, Step& step);
/// Tries the calls until the server takes the arguments of one, and judges that one.
Result<void> try_calls(Session& session, std::span<const safe_tools::Call> calls, const Texts& expected, Step& step);

/// user_rules.cpp: holds the user's entry to the list of tools. Fails if a tool that it expects is not listed.
Result<void> compare_rules_with_tools(Session& session);
/// user_rules.cpp: a pattern of "never" may also fit a resource's URI, a template or a prompt. The rest get a warning.
void match_never_with_offer(Session& session, const std::string& name);
void warn_of_unmatched_never(Session& session);
/// checks.cpp: a step for each check of the user's entry.
void run_checks(Session& session, Breadth breadth);
/// every_call.cpp: a step for each safe tool that has not been called, and a reason for every other.
void call_other_tools(Session& session);
/// apps.cpp: checks the MCP Apps that the tools name, and under --render opens them.
void check_apps(Session& session, Breadth breadth);
/// guards.cpp: the steps of --deep that need another connection.
void open_second_session(Session& session);
void connect_after_session_end(Session& session);
void call_without_credentials(Session& session);
void send_foreign_origin(Session& session);

}  // namespace smoke
