#include "cmd/sources.hpp"

#include "base/codes.hpp"
#include "base/regex.hpp"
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
    if (verb == operand) return cannot_run("{0} must come first.\nFor example: mcp-smoke {0} TARGET", verb);
  }
  return cannot_run("{} is not a file, a URL or a command of ours.\n{}",
                    shown ? fmt::format("\"{}\"", excerpt(operand)) : "One of the arguments", advice);
}

/// With their variables filled in and their files read.
Result<auth::Settings> oauth_flags(const Options& options, const config::Variables& variables) {
  auth::Settings flags = options.oauth;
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

Result<std::shared_ptr<config::Common>> common_settings(Run& run, const Options& options) {
  config::Variables variables(our_environment(), run.secrets);
  TRY(variables.load(options.variables, options.env_files));
  const auth::Settings oauth = TRY(oauth_flags(options, variables));
  // NOLINTNEXTLINE(*-make-shared): it is an aggregate that cannot move
  std::shared_ptr<config::Common> common(
      new config::Common{.variables = std::move(variables),
                         .oauth_context = {.run = run,
                                           .timeout = options.plan.probe.client.timeout,
                                           .sign_in_limit = options.sign_in_limit},
                         .headers = options.headers,
                         .oauth = oauth,
                         .transport = options.transport,
                         .given_limits = options.given_limits,
                         .repeated = options.repeated});
  if (options.verb == Verb::login || options.gateway.open_consent) {
    const Stream& stream = options.verb == Verb::login ? run.console.out : run.console.err;
    common->oauth_context.show_link = [&run, &stream](const std::string& link) {
      run.console.print(stream, "Sign in at:");
      run.console.print_link(stream, link);
    };
  }
  return common;
}

}  // namespace

Result<Sources> open_sources(Run& run, const Options& options) {
  TRY(run.network.set_up(options.network));
  Sources opened;
  opened.common = TRY(common_settings(run, options));
  auto& sources = opened.fleet.sources;
  // A key given for a URL must not also go to every server of a config file named beside it.
  const auto of_files =
      std::ranges::any_of(options.operands, is_url) ? config::Credentials::own : config::Credentials::also_common;
  for (const auto& operand : options.operands) {
    if (!is_url(operand)) TRY(require_file(operand, options));
    sources.push_back(is_url(operand) ? config::url_source(operand, opened.common)
                                      : config::file_source(operand, of_files, opened.common));
  }
  if (!options.command.empty()) sources.push_back(config::command_source(options.command, opened.common));
  if (!sources.empty()) return opened;

  if (!options.headers.empty())
    return cannot_run("-H needs a URL to go to.\nThe gateway's servers get their keys from the gateway.");
  gateway::Options settings = options.gateway;
  settings.every_connector = !options.only.empty();
  settings.rerun_flags = options.repeated.to_test;
  const auto gateway = TRY(gateway::Gateway::open(run, settings));
  opened.gateway = gateway->name();
  sources.push_back(gateway);
  return opened;
}

Result<safe_tools::CuratedMap> read_safe_tools(const Path& file) {
  if (file.empty()) return {};
  auto entries = safe_tools::CuratedMap::parse(TRY(read_json(file)).value);
  if (!entries) return cannot_run("{}: {}", file.string(), entries.error().message);
  return entries;
}

}  // namespace smoke::cmd
