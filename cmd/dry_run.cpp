// --dry-run: prints the plan, as text or as JSON.
#include "cmd/commands.hpp"
#include "cmd/planning.hpp"
#include "report/wording.hpp"

namespace smoke::cmd {
namespace {

Texts credentials_of(const PlannedServer& planned, const Forecast& forecast) {
  const Credentials& credentials = planned.credentials;
  const bool has_entry = planned.server.kind == SourceKind::config_file;
  Texts sources;
  for (const std::string& name : planned.server.credentials.names)
    sources.push_back(name + (has_entry ? ", from its entry" : ""));
  for (const Field& header : credentials.flag_headers) sources.push_back(header.name + ", from -H");
  if (credentials.oauth && credentials.oauth != auth::OAuthSettings()) {
    sources.push_back(fmt::format("OAuth{}, from {}",
                                  credentials.oauth->client_credentials ? " client credentials" : "",
                                  credentials.uses_oauth_flags ? "the flags" : "its entry"));
  }
  append(sources, forecast.credentials);
  return sources;
}

/// Those that are known before the tools are listed.
Json pinned_calls(const PlannedServer& planned) {
  const safe_tools::CallPolicy& policy = planned.calls;
  const auto* curated = safe_tools::curated_rules(std::array{planned.server.identity.name});
  const bool is_users = policy.user.has_calls() || policy.user.skip || curated == nullptr;
  const safe_tools::ServerRules& rules = is_users ? policy.user : *curated;
  Json::array_t calls;
  const auto add = [&](const std::string& tool, const std::optional<Json>& arguments) {
    if (planned.server.can_be_probed() && policy.enabled && !tool.empty() && !policy.why_forbidden(tool))
      calls.push_back(
          {{"tool", tool}, {"arguments", arguments.value_or(Json())}, {"source", is_users ? "user" : "curated"}});
  };
  add(rules.tool, rules.arguments);
  for (const safe_tools::Check& check : rules.checks) add(check.tool, check.arguments);
  return calls;
}

std::string other_calls(const PlannedServer& planned, bool has_pins, const ProbeOptions& options) {
  const auto* curated = safe_tools::curated_rules(std::array{planned.server.identity.name});
  if (!planned.server.can_be_probed()) return "none: it would not be probed";
  if (!planned.calls.enabled) return "none, because of --no-call";
  if (planned.calls.user.skip) return "none: " + *planned.calls.user.skip;
  if (!has_pins && curated != nullptr && curated->skip) return "none: " + *curated->skip;
  if (options.every_tool) return "every safe tool";
  Texts calls;
  if (!has_pins && !planned.calls.user.has_calls()) calls.emplace_back("one safe tool, chosen from its list");
  if (options.browser) calls.emplace_back("the safe tools that its apps need");
  return join(calls, ", and ");
}

Json findings_to_json(const Findings& findings) {
  Json::array_t list;
  for (const Finding& finding : findings)
    list.push_back({{"code", finding.code},
                    {"severity", report::severity(finding)},
                    {"message", finding.message},
                    {"hint", finding.hint}});
  return list;
}

/// What the real run is certain to find. For a server that will not be probed, that is its whole verdict,
/// unless --limit may leave it out.
Findings known_findings(const PlannedServer& planned, const RunOptions& options) {
  VerdictPolicy policy = options.verdict;
  Observations seen{.findings = planned.server.findings, .ignored = planned.calls.user.ignore};
  if (planned.server.can_be_probed() || options.limit) {
    policy.fail_on.clear();
  } else {
    seen.expectations = planned.expectations;
  }
  policy.own_clients = planned.server.own_clients;
  return judge({std::move(seen)}, std::move(policy)).findings;
}

Json server_to_json(const PlannedServer& planned, const Forecast& forecast, const Findings& findings,
                    const ProbeOptions& options, const Secrets& secrets) {
  const ServerIdentity& identity = planned.server.identity;
  const Json calls = pinned_calls(planned);
  Texts expected;
  std::ranges::transform(planned.expectations, std::back_inserter(expected), &Expectation::subject);
  Json shown = secrets.redact_json({{"id", identity.id},
                                    {"name", identity.name},
                                    {"displayName", identity.display_name},
                                    {"address", identity.address},
                                    {"credentials", credentials_of(planned, forecast)},
                                    {"pinnedCalls", calls},
                                    {"otherCalls", other_calls(planned, !calls.empty(), options)},
                                    {"never", planned.calls.user.never},
                                    {"expectations", expected},
                                    {"undecidedKeys", planned.undecided_keys},
                                    {"starts", forecast.starts},
                                    {"changes", forecast.changes},
                                    {"findings", findings_to_json(findings)}});
  if (!identity.name_may_hold_secrets) shown.update({{"name", identity.name}, {"displayName", identity.display_name}});
  return shown;
}

std::string findings_as_text(const Json& owner, std::string_view indent) {
  std::string text;
  for (const Json& finding : list_at(owner, "findings"))
    text += fmt::format("{}{} {}: {}\n", indent, view_at(finding, "severity"), view_at(finding, "code"),
                        printable(view_at(finding, "message")));
  return text;
}

std::string server_as_text(const Json& server) {
  std::string text = printable(view_at(server, "displayName")) + '\n';
  const auto add = [&](std::string_view heading, const std::string& value) {
    if (!value.empty()) text += fmt::format("  {:<13}{}\n", heading, printable(value));
  };
  if (at(server, "displayName") != at(server, "name")) add("Name:", text_at(server, "name"));
  if (at(server, "displayName") != at(server, "address")) add("Address:", text_at(server, "address"));
  add("Starts:", text_at(server, "starts"));
  add("Credentials:", at(server, "credentials").empty() ? "none" : join(texts_at(server, "credentials"), "; "));
  for (const std::string& change : texts_at(server, "changes")) add("Gateway:", change);
  for (const Json& call : list_at(server, "pinnedCalls")) {
    const Json& arguments = at(call, "arguments");
    add("Call:", fmt::format("{} {} ({})", view_at(call, "tool"),
                             arguments.is_null() ? "with made-up arguments" : dump(arguments),
                             at(call, "source") == "user" ? "yours" : "built in"));
  }
  add("Call:", text_at(server, "otherCalls"));
  add("Never:", join(texts_at(server, "never"), ", "));
  add("Expects:", join(texts_at(server, "expectations"), ", "));
  for (const std::string& key : texts_at(server, "undecidedKeys"))
    add("Also:", fmt::format("the entry \"{}\" of --safe-tools, if the server gives that as its name", key));
  return text + findings_as_text(server, "  ") + '\n';
}

}  // namespace

Result<Exit> print_plan(Run& run, const Options& options, const Stream& out) {
  const PlannedRun planned = TRY(make_plan(run, options));
  Texts first_changes;
  for (const auto& source : planned.sources) append(first_changes, TRY(source->forecast_begin()));
  // Nothing is masked until every source has been asked, and so every secret is known.
  const auto& servers = planned.plan.servers;
  std::vector<Result<Forecast>> forecasts(servers.size());
  in_parallel(servers.size(), planned.gateway ? 16 : 1,
              [&](size_t index) { forecasts[index] = servers[index].server.source->forecast(servers[index]); });

  Json plan = run.secrets.redact_json({{"planVersion", 1},
                                       {"limit", options.run.limit ? Json(*options.run.limit) : Json()},
                                       {"changes", first_changes},
                                       {"findings", findings_to_json(planned.plan.findings)},
                                       {"servers", Json::array()}});
  Exit exit = Exit::passed;
  for (size_t index = 0; index < forecasts.size(); ++index) {
    const Findings findings = known_findings(servers[index], options.run);
    for (const Finding& finding : findings) {
      if (finding.is_error()) exit = std::max(exit, exit_for(finding));
    }
    plan["servers"].push_back(
        server_to_json(servers[index], TRY(forecasts[index]), findings, options.run.probe, run.secrets));
  }
  if (options.outputs.json) {
    out.text << dump_pretty(plan) << '\n';
    return exit;
  }
  for (const std::string& change : texts_at(plan, "changes"))
    out.text << "First, on the gateway: " << printable(change) << "\n\n";
  for (const Json& server : list_at(plan, "servers")) out.text << server_as_text(server);
  out.text << findings_as_text(plan, "")
           << fmt::format("This is the plan for {}{}. Nothing was started, called or written.\n",
                          count_of(forecasts.size(), "server"),
                          options.run.limit
                              ? fmt::format(", of which --limit lets the first {} be probed", *options.run.limit)
                              : "");
  return exit;
}

}  // namespace smoke::cmd
