// --deep: read-only steps for whatever else the server advertises.
#include "base/codes.hpp"
#include "base/credentials.hpp"
#include "base/regex.hpp"
#include "cause/classifier.hpp"
#include "probe/calls.hpp"

namespace smoke {

/// Its preview would put the secret in the report.
bool may_hold_secrets(const Json& resource) {
  static const Regex hidden_file(R"([/\\ ]\.\w)");
  const std::string names = text_at(resource, "uri") + " " + text_at(resource, "name");
  return hidden_file.matches(names) || std::ranges::any_of(words(names), [](const std::string& word) {
           return names_credential(word) ||
                  one_of(word, {"cnf", "env", "environment", "kubeconfig", "netrc", "npmrc", "passwords", "pem",
                                "pgpass", "rsa", "ssh", "tfstate", "tfvars", "tokens"});
         });
}

namespace {

class DeepProbe {
 public:
  explicit DeepProbe(Session& session) : session_(session), client_(session.client) {}

  void run() {
    const mcp::ServerInfo& server = client_.server();
    // The stateless revision has neither ping nor logging/setLevel.
    if (!client_.is_stateless()) ask(StepKind::ping, "ping", {});
    if (server.offers("resources")) read_a_resource();
    if (server.offers("prompts")) get_a_prompt();
    // A server that others use may have one level for them all.
    if (server.offers("logging") && !client_.is_stateless() && server.transport == mcp::TransportKind::stdio)
      ask(StepKind::logging_set_level, "logging/setLevel", {{"level", "info"}});
  }

 private:
  /// Does nothing once the connection itself has failed. A method that is missing is only a warning.
  void step(StepKind kind, const std::function<Result<void>(Step&)>& action) {
    if (session_.connection_failed()) return;
    session_.step(kind, [&](Step& made) -> Result<void> {
      auto outcome = action(made);
      if (outcome || outcome.error().evidence.rpc_error.is_null()) return outcome;
      const std::string& said = outcome.error().message;
      if (outcome.error().evidence.has_rpc_code(mcp::rpc_code::method_not_found)) {
        return fail(code::method_missing("A method that it should have is missing. {}", said));
      }
      if (!guessing_ || cause::diagnose(outcome.error().evidence.said()).is_servers_own()) return outcome;
      return fail(code::arguments_rejected("It rejected the arguments that we made up. {}", said)
                      .with_hint("Try it with real ones: mcp-smoke call."));
    });
  }

  void ask(StepKind kind, const std::string& method, const Json& params) {
    step(kind, [&](Step& made) -> Result<void> {
      const Json result = TRY(client_.request({method, params}));
      if (mcp::returns_content(method)) keep_preview(session_, result, made);
      return {};
    });
  }

  Json::array_t list(StepKind kind, const std::string& method, const std::string& key) {
    Json::array_t items;
    step(kind, [&](Step& made) -> Result<void> {
      items = TRY(client_.list(method, key));
      made.result = fmt::format("{} listed", items.size());
      return {};
    });
    return items;
  }

  void skip(StepKind kind, const std::string& why) { session_.result.steps.push_back({.kind = kind, .result = why}); }

  void read_a_resource() {
    auto resources = list(StepKind::resources_list, "resources/list", "resources");
    list(StepKind::resource_templates_list, "resources/templates/list", "resourceTemplates");
    std::erase_if(resources, may_hold_secrets);
    if (resources.empty()) return skip(StepKind::resources_read, "no resource is safe to read");
    const auto smallest = std::ranges::min_element(
        resources, {}, [](const Json& resource) { return integer(at(resource, "size")).value_or(1 << 20); });
    ask(StepKind::resources_read, "resources/read", {{"uri", at(*smallest, "uri")}});
  }

  void get_a_prompt() {
    const auto prompts = list(StepKind::prompts_list, "prompts/list", "prompts");
    if (prompts.empty()) return skip(StepKind::prompts_get, "there is no prompt");
    const auto made_up_arguments = [](const Json& prompt) {
      Json arguments = Json::object();
      for (const Json& argument : list_at(prompt, "arguments")) {
        if (at(argument, "required") == true) arguments[text_at(argument, "name")] = "example";
      }
      return arguments;
    };
    const Json& simplest =
        *std::ranges::min_element(prompts, {}, [&](const Json& prompt) { return made_up_arguments(prompt).size(); });
    const Json arguments = made_up_arguments(simplest);
    guessing_ = !arguments.empty();
    ask(StepKind::prompts_get, "prompts/get", {{"name", at(simplest, "name")}, {"arguments", arguments}});
    guessing_ = false;
  }

  Session& session_;
  mcp::Client& client_;
  bool guessing_ = false;  ///< the request in hand has arguments that we made up
};

}  // namespace

void probe_deeply(Session& session) { DeepProbe(session).run(); }

}  // namespace smoke
