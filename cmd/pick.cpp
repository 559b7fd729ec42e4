// mcp-smoke pick TOOLS.json [--json]
#include "base/codes.hpp"
#include "cmd/commands.hpp"
#include "cmd/planning.hpp"

namespace smoke::cmd {
namespace {

Result<std::vector<safe_tools::Tool>> read_tools(const Path& file, Console& console) {
  const Json document = TRY(read_json(file)).value;
  const Json& result = document.contains("result") ? at(document, "result") : document;
  const Json& list = document.is_array() ? document : at(result, "tools");
  if (!list.is_array())
    return cannot_run("{} holds no tools.\nIt should be a tools/list result, the whole reply, or an array of tools.",
                      file.string());
  if (!text_at(result, "nextCursor").empty())
    console.warn("{} is only one page of the tools. A run also chooses from the later pages.", file.string());
  std::vector<safe_tools::Tool> tools;
  for (const Json& entry : list) tools.push_back(safe_tools::Tool::from_wire(entry));
  return tools;
}

/// A list of tools does not say whose it is, so entries apply only if --only names the server.
Result<safe_tools::CallPolicy> policy_for(const Options& options) {
  safe_tools::CallPolicy policy = options.calls;
  policy.built_in = safe_tools::curated_rules(options.only);
  bool has_entry = false;
  for (const RulesFile& file : TRY(read_rules_files(options))) {
    for (const auto& entry : file.entries) {
      if (std::ranges::none_of(options.only, std::bind_front(iequals, entry.key))) continue;
      policy.user = TRY(safe_tools::merged(policy.user, entry.rules));
      has_entry = true;
    }
  }
  if (has_entry || options.safe_tools_files.empty()) return policy;
  return cannot_run("No entry of --safe-tools was chosen.\nGive its key with --only.");
}

Json to_json(const safe_tools::Choice& choice) {
  Json shown{{"pick", nullptr}, {"tools", Json::array()}};
  if (!choice.calls.empty()) {
    const auto& call = choice.calls.front();
    shown["pick"] = {{"tool", call.tool}, {"arguments", call.arguments}, {"source", name_of(call.source)}};
  }
  for (const auto& decision : choice.decisions)
    shown["tools"].push_back({{"name", decision.tool}, {"callable", decision.callable}, {"reason", decision.reason}});
  return shown;
}

void explain_choice(Console& console, const safe_tools::Choice& choice) {
  for (const auto& decision : choice.decisions)
    console.say("{:<8}  {}: {}", decision.callable ? "callable" : "refused", decision.tool, decision.reason);
  if (choice.calls.empty()) return console.say("No tool would be called. {}", choice.skip.value_or(""));
  const auto& call = choice.calls.front();
  console.say("It would call {} with {} ({}).", call.tool, dump(call.arguments), name_of(call.source));
}

}  // namespace

Result<Exit> pick(Run& run, const Options& options) {
  if (options.operands.size() != 1 || contains(options.operands.front(), "://"))
    return cannot_run("pick takes one file.\nMake one with: mcp-smoke call URL tools/list > tools.json");
  auto choice = safe_tools::choose(TRY(read_tools(options.operands.front(), run.console)), TRY(policy_for(options)));
  if (!options.calls.enabled) choice.calls.clear();
  options.outputs.json ? run.console.print_json(to_json(choice)) : explain_choice(run.console, choice);
  return Exit::passed;
}

}  // namespace smoke::cmd
