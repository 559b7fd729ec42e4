// Lists a server's tools, and checks them for what breaks clients.
#include <set>

#include "base/codes.hpp"
#include "mcp/mirror.hpp"
#include "probe/session.hpp"
#include "schema/validate.hpp"

namespace smoke {
namespace {

using safe_tools::Tool;

/// The types must stay as each release found them: a saved report serves as a baseline, and others would read as a
/// change.
void collect_types(const Json& root, const Json& part, std::set<std::string>& types, int& budget) {
  if (--budget < 0) return;
  if (const auto type = text_at(part, "type"); !type.empty()) types.insert(excerpt(type));
  for (const auto& type : texts_at(part, "type")) types.insert(excerpt(type));
  for (const auto* keyword : {"anyOf", "oneOf"}) {
    for (const Json& branch : list_at(part, keyword)) collect_types(root, branch, types, budget);
  }
  if (const Json* target = schema::resolve_pointer(root, view_at(part, "$ref")))
    collect_types(root, *target, types, budget);
}

ToolSignature signature_of(const Tool& tool) {
  ToolSignature signature{.name = tool.name};
  const auto listed = texts_at(tool.input_schema, "required");
  std::set<std::string> required(listed.begin(), listed.end());
  for (const auto& [name, argument] : members_at(tool.input_schema, "properties")) {
    std::set<std::string> types;
    int budget = 32;
    collect_types(tool.input_schema, argument, types, budget);
    signature.arguments.push_back({name, fmt::format("{}", fmt::join(types, "|")), required.erase(name) > 0});
  }
  for (const auto& name : required) signature.arguments.push_back({name, "", true});
  return signature;
}

}  // namespace

Result<void> list_tools(Session& session, Step& step) {
  const mcp::ServerInfo& server = session.client.server();
  if (!server.offers("tools") && (server.offers("resources") || server.offers("prompts"))) {
    session.result.tools.emplace();
    return fail(code::tools_not_offered("It offers resources or prompts, and no tools."));
  }
  auto entries = TRY(session.client.list("tools/list", "tools"));
  // Some servers add their tools once they have reached their back end.
  for (Backoff backoff(session.options.client.wait, session.run.stop); entries.empty() && backoff.wait();)
    entries = TRY(session.client.list("tools/list", "tools"));
  if (entries.empty() && session.run.stop.stop_requested()) return fail(interruption());
  step.ending = Step::Ending::answered;
  auto& signatures = session.result.tools.emplace();
  if (entries.empty()) {
    const bool may_grow = at(server.capabilities, "tools", "listChanged") == true;
    return fail(code::tools_empty("tools/list returned no tools.{}",
                                  may_grow ? " If it adds them after it has started, --wait waits for them." : ""));
  }
  if (server.capabilities.is_object() && !server.capabilities.contains("tools")) {
    session.report("It has tools, but /capabilities/tools is missing.",
                   {{ClientKind::ts2, ClientKind::gemini, ClientKind::opencode}},
                   "Advertise the capability: some clients never ask for the tools without it.");
  }

  session.tool_pages = session.client.pages();
  session.result.tokens = clients::estimate_tokens(entries);
  // With no config file to give the server's key, the shortest is assumed.
  session.result.survey.look_at_tools(entries,
                                      {session.target.named_by_config ? session.target.name : "x", server.name});

  Texts bad_headers;
  for (Json& entry : entries) {
    if (session.options.keep_definitions && !text_at(entry, "name").empty())
      session.result.definitions.push_back(entry);
    Tool tool = Tool::from_wire(std::exchange(entry, {}));
    if (tool.name.empty()) continue;
    signatures.push_back(signature_of(tool));
    const auto fault =
        session.client.mirrors_headers() ? mcp::header_annotation_fault(tool.input_schema) : std::nullopt;
    if (fault) bad_headers.push_back(fmt::format("{} ({})", excerpt(tool.name, 100), excerpt(*fault, 100)));
    if (!fault) session.tools.push_back(std::move(tool));
  }
  if (!bad_headers.empty()) {
    session.notes.add(code::tool_header_invalid("{} with an invalid x-mcp-header: {}.",
                                                count_of(bad_headers.size(), "tool"), list_some(bad_headers)));
  }
  return {};
}

}  // namespace smoke
