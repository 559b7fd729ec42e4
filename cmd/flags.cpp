// The flags: which verbs use each, and what it does to the options.
#include <charconv>

#include "base/codes.hpp"
#include "base/credentials.hpp"
#include "base/regex.hpp"
#include "cmd/flag_parser.hpp"

namespace smoke::cmd {
namespace {

using Handler = std::function<Result<void>(Text)>;
using mcp::TransportKind;

template <class Field>
Handler store(Field& field) {
  return [&field](Text given) { return Result<void>().map([&] { field = given; }); };
}
template <class Field, class Parse>
Handler store(Field& field, Parse parse) {
  return [&field, parse = std::move(parse)](Text given) {
    return parse(given).map([&](auto value) { field = std::move(value); });
  };
}
template <class Field, class Value>
Handler assign(Field& field, Value value) {
  return [&field, value](Text) { return Result<void>().map([&] { field = value; }); };
}
template <class Item>
Handler collect(std::vector<Item>& items) {
  return [&items](Text given) { return Result<void>().map([&] { items.emplace_back(given); }); };
}

Result<size_t> count(Text given) {
  const int64_t number = integer(given).value_or(0);
  if (number < 1) return cannot_run("a whole number from 1 up");
  return static_cast<size_t>(number);
}

Result<Millis> seconds_from(Millis least, Text given) {
  double number = -1;
  const bool whole_text =
      std::from_chars(given.data(), given.data() + given.size(), number).ptr == given.data() + given.size();
  const auto time = std::chrono::duration<double>(number);
  if (!whole_text || !(time >= least) || !(time <= 24h) || std::isnan(number))
    return cannot_run("a number of seconds, such as 30 or 0.5");
  return std::chrono::round<Millis>(time);
}

Result<Millis> seconds(Text given) { return seconds_from(1ms, given); }

Result<Shard> shard(Text given) {
  const auto parts = split(given, '/');
  if (parts.size() != 2 || integer(parts[0]) < 1 || integer(parts[0]) > integer(parts[1]))
    return cannot_run("K/N with K from 1 to N, such as 1/4");
  return Shard{*count(parts[0]), *count(parts[1])};
}

template <class Value>
auto choice(std::vector<std::pair<std::string_view, Value>> choices) {
  return [choices = std::move(choices)](Text given) -> Result<Value> {
    const auto found = std::ranges::find(choices, given, &std::pair<std::string_view, Value>::first);
    if (found == choices.end()) return cannot_run("one of {}", fmt::join(choices | std::views::keys, ", "));
    return found->second;
  };
}

/// A list of finding codes, or of those `words`.
Handler collect_codes(Texts& codes, std::span<const std::string_view> words) {
  return [&codes, words](Text list) -> Result<void> {
    for (const std::string& name : split(list, ',')) {
      codes.push_back(name);
      if (has(words, name) || has(code::ids, name)) continue;
      std::vector<std::string_view> known(words.begin(), words.end());
      append(known, code::ids);
      const auto nearest = std::ranges::min(known, {}, [&](auto id) { return edit_distance(id, name); });
      return cannot_run("{}{}finding codes, and \"{}\" is none. The nearest is {}", fmt::join(words, ", "),
                        words.empty() ? "" : " or ", excerpt(name, 40), nearest);
    }
    return {};
  };
}

/// Any other value is registered at once: the rerun command repeats it even if no server came to use it.
bool refers_to_secret(Text value) {
  static const Regex reference(R"(^(?:[\w-]+:\s*)?(?:\w+ )?(?:\$\{[\w:]+\}|\{\{\w+\}\}|\$[A-Z_]+)$)");
  return reference.matches(value);
}

Handler collect_names(Texts& names) {
  return [&names](Text list) -> Result<void> {
    if (split(list, ',').empty()) return cannot_run("one or more names");
    append(names, split(list, ','));
    return {};
  };
}

Result<void> take_clients(Options& o, Text list) {
  const Texts given = split(list, ',');
  const Texts known = clients::names_of(clients::all_apps());
  const auto is_known = [&](const std::string& name) { return name == "all" || has(known, name); };
  if (given.empty() || !std::ranges::all_of(given, is_known))
    return cannot_run("all, or some of {}", join(known, ", "));
  o.run.probe.clients.merge(has(given, "all") ? clients::all_apps() : clients::clients_named(join(given, " ")));
  return {};
}

Result<void> take_timeout(Options& o, Text given) {
  o.model.timeout = o.sign_in_limit = o.run.probe.client.timeout = TRY(seconds(given));
  o.given_limits.request = true;
  return {};
}

Result<void> take_startup_timeout(Options& o, Text given) {
  o.run.probe.client.startup_timeout = TRY(seconds(given));
  o.given_limits.start = true;
  return {};
}

Result<void> take_report_folder(Options& o, Text folder) {
  if (!trim(folder).empty()) o.outputs.folder = folder == "none" ? std::nullopt : std::optional<Path>(folder);
  return {};
}

Result<void> take_protocol(Options& o, Text which) {
  o.run.probe.both_eras = which == "all";
  o.run.probe.client.revision = mcp::revision_named(which);
  if (o.run.probe.client.revision || one_of(which, {"auto", "all"})) return {};
  return cannot_run("one of auto, all, {}", fmt::join(mcp::revision_names, ", "));
}

Result<void> take_elicit(Run& run, Options& o, Text how) {
  mcp::Answers& answers = o.run.probe.client.answers;
  answers.advertised = true;
  o.elicitation = how == "ask" ? Elicitation::ask : how == "cancel" ? Elicitation::cancel : Elicitation::from_values;
  if (one_of(how, {"decline", "cancel", "ask"})) return {};
  answers.form_values = how == "defaults" ? Json::object() : TRY(read_json(how)).value;
  if (!answers.form_values->is_object()) return cannot_run("a file that holds one JSON object of field values");
  for (const auto& [name, value] : members_at(*answers.form_values))
    run.secrets.add(secrets_in_variable(name, as_text(value)));
  return {};
}

Result<void> take_sampling_reply(Options& o, Text reply) {
  o.run.probe.client.answers.advertised = true;
  o.run.probe.client.answers.sampling_reply = reply;
  return {};
}

Result<void> take_header(Run& run, Options& o, Text line) {
  // Unquoted, the value would be taken for a file's name, and printed.
  if (trim(line).ends_with(':'))
    return cannot_run("'Name: value' as one quoted argument, with a value that is not empty");
  if (const size_t colon = line.find(':'); colon != std::string::npos && !refers_to_secret(line))
    run.secrets.add(secrets_in_header(trim(line.substr(0, colon)), trim(line.substr(colon + 1))));
  o.headers.push_back(line);
  return {};
}

Result<void> take_client_secret(Run& run, Options& o, Text secret) {
  if (!secret.starts_with('@') && !refers_to_secret(secret)) run.secrets.add(secret);
  o.oauth.client_secret = secret;
  return {};
}

Result<void> take_scopes(Options& o, Text scopes) {
  append(o.oauth.scopes, split(scopes, ' '));
  return {};
}

Texts words_of(Texts first, const auto& more) {
  for (const std::string_view word : more) first.emplace_back(word);
  return first;
}

}  // namespace

std::vector<FlagGroup> define_flags(Run& run, Options& o) {
  using enum Verb;
  using enum safe_tools::Tier;
  const Verbs all{test, demo, login, logout, call, ask, pick, replay, report, cleanup, configs, generate};
  const Verbs connecting{test, login, call, ask};
  const Verbs with_targets{test, login, logout, call, ask};
  ProbeOptions& probe = o.run.probe;
  const auto with = [&](auto take) { return std::bind_front(take, std::ref(o)); };
  const auto with_run = [&](auto take) { return std::bind_front(take, std::ref(run), std::ref(o)); };
  const auto transports =
      choice<std::optional<TransportKind>>({{"auto", {}}, {"http", TransportKind::http}, {"sse", TransportKind::sse}});
  const auto tiers =
      choice<safe_tools::Tier>({{"heuristic", heuristic}, {"annotated", annotated}, {"curated", curated}});
  // clang-format off
  return {
    {Topic::selection, {test}, {
      {"--only", "a,b", "only the servers with these names", collect_names(o.only), {test, login, logout, call, ask, pick, report}},
      {"--limit", "N", "probe at most N servers", store(o.run.limit, count)},
      {"--shard", "K/N", "the Kth of N parts, stable by name", store(o.shard, shard), with_targets},
      {"--dry-run", "", "print the plan, and run nothing", assign(o.dry_run, true), {test, call}}}},
    {Topic::gateway, {test, login, logout, call, ask, cleanup}, {
      {"--open-consent", "", "open consent and sign-in links in a browser", assign(o.gateway.open_consent, true), {test, call, ask}},
      {"--no-cleanup", "", "keep temporary installs, for Copilot CLI", assign(o.gateway.keep_installs, true), connecting},
      {"--gateway-config", "FILE", "instead of Copilot CLI's gateway-config.json", store(o.gateway.config_file)},
      {"--arm-endpoint", "URL", "instead of https://management.azure.com", store(o.gateway.arm_endpoint)}}},
    {Topic::probe, connecting, {
      {"--timeout", "S", "for each request (45) and a sign-in (300)", with(take_timeout), with_targets},
      {"--startup-timeout", "S", "for a stdio server's first reply (60)", with(take_startup_timeout)},
      {"--wait", "S", "keep trying until the server listens", store(probe.client.wait, std::bind_front(seconds_from, 0ms))},
      {"--start", "", "run the command after -- while the URL is tested", assign(o.start, true), {test}},
      {"--deadline", "S", "for the whole run", store(o.deadline, seconds), {test}},
      {"--jobs", "N", "servers at a time (256)", store(o.run.jobs, count), {test}},
      {"--transport", "KIND", "auto, http or sse (auto)", store(o.transport, transports), {}, {"auto", "http", "sse"}},
      {"--protocol", "WHICH", "a revision, all, or auto (the default)", with(take_protocol), {}, words_of({"auto", "all"}, mcp::revision_names)},
      {"--deep", "", "also test resources, prompts and sessions", assign(probe.deep, true), {test}},
      {"--render", "", "open each MCP App in a headless browser", assign(o.render, true), {test}}}},
    {Topic::safety, {test, ask, pick}, {
      {"--safety", "TIER", "heuristic, annotated or curated (heuristic)", store(o.calls.weakest, tiers), {}, {"heuristic", "annotated", "curated"}},
      {"--all", "", "call every safe tool, and not just one", assign(probe.every_tool, true), {test}},
      {"--no-call", "", "list the tools and call none", assign(o.calls.enabled, false)},
      {"--safe-tools", "FILE", "your own calls and checks", collect(o.safe_tools_files)}}},
    {Topic::answers, {test, call, ask}, {
      {"--elicit", "HOW", "decline, cancel, defaults, ask or a FILE (decline)", with_run(take_elicit), {}, {"decline", "cancel", "defaults", "ask"}},
      {"--sampling-reply", "TEXT", "the answer to sampling requests", with(take_sampling_reply)}}},
    {Topic::model, {ask}, {
      {"--model", "API/NAME", "openai/NAME or anthropic/NAME; answers sampling", store(o.model.name), {test, call, ask}},
      {"--prompt", "TEXT", "what to ask the model", store(o.task.prompt)},
      {"--expect-tool", "a,b", "fail unless the model chooses these tools", collect_names(o.task.expected)},
      {"--allow", "a,b", "run these tools, even if they write", collect_names(o.task.allowed)},
      {"--max-steps", "N", "fail if the model needs more replies (10)", store(o.task.max_steps, count)},
      {"--max-tokens", "N", "the longest reply of the model", store(o.model.max_tokens, count), {test, call, ask}}}},
    {Topic::values, with_targets, {
      {"--params", "JSON", "the request's parameters, or @FILE", store(o.params), {call}},
      {"-H,--header", "'Name: value'", "send this header", with_run(take_header)},
      {"--var", "NAME=VALUE", "a value for ${NAME} or {{NAME}}", collect(o.variables), {test, login, logout, call, ask, configs}},
      {"--env-file", "FILE", "more values, one NAME=VALUE a line", collect(o.env_files), {test, login, logout, call, ask, configs}}}},
    {Topic::network, {test, login, logout, call, ask, cleanup}, {
      {"--proxy", "URL", "use this proxy", store(o.network.proxy)},
      {"--noproxy", "HOSTS", "reach these hosts directly", store(o.network.noproxy)},
      {"--cacert", "FILE", "trust these CAs instead of the system's", store(o.network.cacert)},
      {"--cert", "FILE[:PASSWORD]", "client certificate, in PEM", store(o.network.cert)},
      {"--key", "FILE", "its private key", store(o.network.key)},
      {"--ciphers", "LIST", "TLS ciphers to offer", store(o.network.ciphers)},
      {"--insecure", "", "do not verify certificates", assign(o.network.insecure, true)}}},
    {Topic::oauth, with_targets, {
      {"--client-id", "ID", "a client that is already registered", store(o.oauth.client_id)},
      {"--client-secret", "SECRET", "its secret, best as '${NAME}' or @FILE", with_run(take_client_secret)},
      {"--client-key", "FILE", "its PEM key, for private_key_jwt", store(o.client_key_file)},
      {"--client-key-id", "ID", "that key's id, if the client has several", store(o.oauth.key_id)},
      {"--client-credentials", "", "sign in as the client, with no person", assign(o.oauth.client_credentials, true)},
      {"--client-metadata-url", "URL", "a client ID metadata document", store(o.oauth.client_metadata_url)},
      {"--scope", "'a b'", "ask for these scopes", with(take_scopes)},
      {"--redirect-uri", "URL", "instead of a free port on 127.0.0.1", store(o.oauth.redirect_uri)},
      {"--resource", "URL|none", "the resource to ask a token for", store(o.oauth.resource)},
      {"--issuer", "URL", "instead of the one that the server names", store(o.oauth.issuer)},
      {"--authorization-endpoint", "URL", "for a provider with no discovery", store(o.oauth.authorization_endpoint)},
      {"--token-endpoint", "URL", "likewise", store(o.oauth.token_endpoint)}}},
    {Topic::verdict, {test}, {
      {"--client", "a,b|all", "fail if these clients would lose a tool", with(take_clients), {}, words_of({"all"}, clients::names_of(clients::all_apps()))},
      {"--baseline", "FILE", "fail on breaking changes since it was written", store(o.baseline)},
      {"--update-baseline", "", "accept the changes, and write that file", assign(o.update_baseline, true)},
      {"--fail-on", "a,b", "any of warning, skipped, needs-consent or a code", collect_codes(o.run.verdict.fail_on, fail_on_words), {test, report}, words_of({}, fail_on_words)},
      {"--ignore", "CODE,...", "make these findings notes", collect_codes(o.run.verdict.ignored, {})}}},
    {Topic::output, {test, demo, report}, {
      {"--report-dir", "DIR", "where to write the .log and .json, or none (reports)", with(take_report_folder)},
      {"--json", "", "print JSON and nothing else", assign(o.outputs.json, true), {test, demo, call, ask, pick, report, configs}},
      {"--junit", "FILE", "also write JUnit XML", store(o.outputs.junit)},
      {"--html", "FILE", "also write one HTML page", store(o.outputs.html)},
      {"--markdown", "FILE", "also append a Markdown summary", store(o.outputs.markdown)},
      {"--metrics", "FILE", "also write Prometheus text, atomically", store(o.outputs.metrics)},
      {"--preview", "", "put the text of results in reports, not their shape", assign(probe.preview, mcp::Preview::text), {test}},
      {"--no-preview", "", "show only the size of results, even under -v", assign(probe.preview, mcp::Preview::none), {test}},
      {"--trace", "", "log every message, with secrets masked", assign(o.trace, true), connecting},
      {"-v,--verbose", "", "show notes, and log each request", assign(o.verbosity, Verbosity::verbose), all},
      {"-q,--quiet", "", "show only problems and totals", assign(o.verbosity, Verbosity::quiet), all},
      {"-h,--help", "", "-h for the common flags, --help for all", nullptr, all},
      {"--version", "", "show the version", nullptr, all}}},
  };
  // clang-format on
}

}  // namespace smoke::cmd
