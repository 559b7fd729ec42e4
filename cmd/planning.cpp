#include "cmd/planning.hpp"

#include "base/codes.hpp"
#include "base/regex.hpp"
#include "base/shell.hpp"
#include "cmd/baselines.hpp"
#include "config/started.hpp"
#include "gateway/gateway.hpp"

namespace smoke::cmd {
namespace {

bool is_url(const std::string& operand) {
  return contains(operand, "://") || operand.starts_with('$') || operand.starts_with("{{");
}

/// A stray word is often a secret that has lost its flag or its quotes, so only a harmless-looking one is repeated.
Result<void> require_file(const std::string& operand, const Options& options) {
  if (file_exists(operand)) return {};
  static const Regex address(R"(^(?:\S+@)?(?:localhost|[\w.-]+:\d+|[\w-]+(?:\.[\w-]+)+(?=/))(?:/|$))");
  static const Regex harmless(R"(^(?:[^=@:]*\.(?:jsonc?|toml|ya?ml|log)|[\w.-]+(?::\d+(?:/[a-z/]*)?|\.\w+/[a-z/]*))$)");
  static const Regex word("^[a-z./-]{1,20}$");
  const bool shown = harmless.matches(operand) || (options.headers.empty() && word.matches(operand));
  std::string advice =
      "Put each -H 'Name: value' in quotes, and a server's own command after --. See mcp-smoke --help.";
  if (options.outputs.json && operand.ends_with(".json"))
    advice = "--json takes no file: it prints, so use > to save it.";
  if (one_of(operand, {"test", "run", "check"})) advice = "Leave it out: testing is what mcp-smoke does with a target.";
  if (operand.empty()) return cannot_run("One of the arguments is empty.\nCheck that its variable is set.");
  if (address.matches(operand)) advice = "An address must start with http:// or https://.";
  for (const auto verb : std::span(verb_names).subspan(1)) {
    if (edit_distance(verb, operand) <= 2) advice = fmt::format("Did you mean {}?", verb);
  }
  return cannot_run("{} is not a file, a URL or a command of ours.\n{}",
                    shown ? fmt::format("\"{}\"", excerpt(operand)) : "One of the arguments", advice);
}

/// With their variables filled in and their files read.
Result<auth::OAuthSettings> oauth_flags(const Options& options, const config::Variables& variables) {
  auth::OAuthSettings flags = options.oauth;
  for (const auto field : auth::text_settings) {
    if (!(flags.*field).empty()) flags.*field = TRY(variables.expand(flags.*field, "an OAuth flag"));
  }
  if (options.oauth.client_secret.starts_with('@'))
    flags.client_secret = trim(TRY(read_text(options.oauth.client_secret.substr(1))));
  if (options.client_key_file.empty()) return flags;
  if (!options.client_key_file.has_extension() && !file_exists(options.client_key_file))
    return cannot_run("--client-key takes a PEM file, and there is none of that name.");
  flags.private_key = TRY(read_text(options.client_key_file));
  return flags;
}

Result<CredentialFlags> credential_flags(const Options& options, const config::Variables& variables) {
  CredentialFlags flags{.oauth = TRY(oauth_flags(options, variables)), .oauth_words = options.oauth_words};
  variables.secrets().add(flags.oauth.client_secret);
  for (const std::string& line : options.headers) {
    auto flag = TRY(config::read_header_flag(line, variables));
    if (!flag) continue;
    flag->written = without_secrets("--header", line);
    flags.headers.push_back(std::move(*flag));
  }
  return flags;
}

Result<std::shared_ptr<config::SharedSettings>> shared_settings(Run& run, const Options& options) {
  config::Variables variables(our_environment(), run.secrets);
  TRY(variables.load(options.variables, options.env_files));
  // NOLINTNEXTLINE(*-make-shared): it is an aggregate that cannot move
  std::shared_ptr<config::SharedSettings> shared(
      new config::SharedSettings{.variables = std::move(variables),
                                 .oauth_context = {.run = run,
                                                   .timeout = options.run.probe.client.timeout,
                                                   .sign_in_limit = options.sign_in_limit},
                                 .transport = options.transport,
                                 .given_limits = options.given_limits,
                                 .repeated = options.repeated});
  if (options.verb == Verb::login || options.gateway.open_consent) {
    const Stream& stream = options.verb == Verb::login ? run.console.out : run.console.err;
    shared->oauth_context.show_link = [&run, &stream](const std::string& link) {
      run.console.print(stream, "Sign in at:");
      run.console.print_link(stream, link);
    };
  }
  return shared;
}

/// For someone who has typed only `mcp-smoke`, and has no gateway.
Finding what_to_test(const config::Variables& variables, const Finding& no_gateway) {
  std::string choices;
  for (const Path& file : config::usual_config_files(variables)) {
    if (config::read_config_file(file, variables)) choices += shell_join(Texts{"mcp-smoke", file.string()}) + "\n";
  }
  return cannot_run(
             "Name a config file, a URL or a command to test. For example:\n{}mcp-smoke https://example.com/mcp\n"
             "mcp-smoke -- npx -y my-mcp-server\nmcp-smoke demo\n"
             "With no argument, mcp-smoke tests an Azure connector gateway. {}\n{}",
             choices, no_gateway.message, no_gateway.hint)
      .value();
}

Result<void> open_sources(Run& run, const Options& options, PlannedRun& planned) {
  if (options.start) {
    if (options.operands.size() != 1 || !is_url(options.operands.front()) || options.command.empty())
      return cannot_run("--start needs one URL and a command.\nFor example: mcp-smoke URL --start -- node server.js");
    const mcp::ClientOptions& client = options.run.probe.client;
    planned.sources.push_back(config::started_source(run, options.operands.front(), options.command,
                                                     std::max(client.wait, client.startup_timeout), planned.shared));
    return {};
  }
  for (const auto& operand : options.operands) {
    if (!is_url(operand)) TRY(require_file(operand, options));
    planned.sources.push_back(is_url(operand) ? config::url_source(operand, planned.shared)
                                              : config::file_source(operand, planned.shared));
  }
  if (!options.command.empty()) planned.sources.push_back(config::command_source(options.command, planned.shared));
  if (!planned.sources.empty()) return {};

  if (!options.headers.empty())
    return cannot_run("-H needs a URL to go to.\nThe gateway's servers get their keys from the gateway.");
  gateway::GatewayOptions settings = options.gateway;
  settings.rerun_flags = options.repeated.to_test;
  const auto gateway = gateway::Gateway::open(run, settings);
  const bool names_nothing = options.verb == Verb::test && options.only.empty() && settings.config_file.empty();
  if (!gateway && names_nothing && gateway.error().is(code::file_unreadable))
    return fail(what_to_test(planned.shared->variables, gateway.error()));
  planned.gateway = TRY(gateway)->name();
  planned.sources.push_back(*gateway);
  return {};
}

}  // namespace

Result<void> PlannedRun::begin() const {
  for (const auto& source : sources) TRY(source->begin());
  return {};
}

Result<PlannedRun> make_plan(Run& run, const Options& options) {
  TRY(run.network.set_up(options.network));
  PlannedRun planned{.shared = TRY(shared_settings(run, options))};
  TRY(open_sources(run, options, planned));
  PlanRequest request{
      .only = options.only, .shard = options.shard, .clients = options.run.probe.clients, .calls = options.calls};
  request.credentials = TRY(credential_flags(options, planned.shared->variables));
  request.rules_files = TRY(read_rules_files(options));
  request.baseline = TRY(read_baseline(options));
  request.expand = [shared = planned.shared](const std::string& key, const std::string& text) {
    return shared->variables.expand_argument(key, text);
  };
  planned.plan = TRY(plan_run(std::move(request), planned.sources));
  return planned;
}

Result<std::vector<RulesFile>> read_rules_files(const Options& options) {
  std::vector<RulesFile> files;
  for (const Path& path : options.safe_tools_files) {
    auto entries = safe_tools::parse_rules_file(TRY(read_json(path)));
    if (!entries) return cannot_run("{}: {}", path.string(), entries.error().message);
    files.push_back({path, std::move(*entries)});
  }
  return files;
}

}  // namespace smoke::cmd
