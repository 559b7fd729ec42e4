#include "clients/table.hpp"

namespace smoke::clients {
namespace {

using enum ClientKind;
using enum ClientInfo::Role;

constexpr std::string_view apps_with_any_model = "vscode copilot-cli cursor opencode";

// In the order of ClientKind. README.md says how each app's manners are known.
const std::vector<ClientInfo>& table() {
  static const std::string for_claude = fmt::format("claude-code claude-desktop claude-ai {}", apps_with_any_model);
  static const std::string for_openai = fmt::format("codex chatgpt {}", apps_with_any_model);
  static const std::string for_gemini = fmt::format("gemini {}", apps_with_any_model);
  // clang-format off
  static const std::vector<ClientInfo> rows{
      {claude_code, "claude-code", "Claude Code", app,
       {.roots = true, .elicitation = true, .call_meta = R"({"claudecode/toolUseId": "toolu_smoke"})"}},
      {claude_desktop, "claude-desktop", "Claude Desktop", app, {.apps = true, .starts_in_root = true}},
      {claude_ai, "claude-ai", "claude.ai", app, {.apps = true}},
      {vscode, "vscode", "VS Code", app,
       {.first_id = 1, .roots = true, .sampling = true, .elicitation = true, .apps = true,
        .call_meta = R"({"vscode.conversationId": "smoke", "vscode.requestId": "smoke"})"}},
      {copilot_cli, "copilot-cli", "Copilot CLI", app, {.first_id = 1, .sampling = true, .elicitation = true}},
      {copilot_studio, "copilot-studio", "Copilot Studio", app},
      {cursor, "cursor", "Cursor", app, {.roots = true, .elicitation = true, .apps = true}},
      {codex, "codex", "Codex", app, {.elicitation = true}},
      {chatgpt, "chatgpt", "ChatGPT", app, {.first_id = 1, .apps = true}},
      {gemini, "gemini", "Gemini CLI", app, {.roots = true}, ts1},
      {opencode, "opencode", "opencode", app, {.roots = true}, ts1},

      {ts1, "ts1", "TypeScript 1.x clients", library},
      {ts2, "ts2", "TypeScript 2.x clients", library},
      {python, "python", "Python clients", library},
      {model, "model", "A model", library},

      {anthropic_api, "anthropic-api", "Anthropic's API", service, {}, {}, for_claude},
      {openai_api, "openai-api", "OpenAI's API", service, {}, {}, for_openai},
      {gemini_api, "gemini-api", "Gemini's API", service, {}, {}, for_gemini},
      {bedrock, "bedrock", "Amazon Bedrock", service, {}, {}, "claude-code opencode"},
      {claude_directory, "claude-directory", "Claude's directory", service, {}, {}, "claude-desktop claude-ai"},
      {chatgpt_directory, "chatgpt-directory", "ChatGPT's directory", service, {}, {}, "chatgpt"},
  };
  // clang-format on
  return rows;
}

}  // namespace

const ClientInfo& info_of(ClientKind client) { return table().at(static_cast<size_t>(client)); }

std::optional<ClientKind> client_named(std::string_view name) {
  const auto found = std::ranges::find(table(), name, &ClientInfo::name);
  return found == table().end() ? std::nullopt : std::optional(found->kind);
}

Clients clients_named(std::string_view names) {
  Clients named;
  for (const std::string& name : split(names, ' ')) named.insert(client_named(name).value());
  return named;
}

Clients all_apps() {
  Clients apps;
  for (const ClientInfo& row : table()) {
    if (row.role == app) apps.insert(row.kind);
  }
  return apps;
}

Texts names_of(const Clients& clients) {
  Texts names;
  for (const ClientKind client : clients) names.emplace_back(info_of(client).name);
  return names;
}

std::string list_labels(const Clients& clients) {
  std::string text;
  for (size_t left = clients.size(); const ClientKind client : clients) {
    --left;
    text.append(info_of(client).label).append(left > 1 ? ", " : left == 1 ? " and " : "");
  }
  return text;
}

}  // namespace smoke::clients
