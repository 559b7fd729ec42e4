// mcp-smoke login|logout [TARGET]
#include "auth/lifetime.hpp"
#include "base/codes.hpp"
#include "cmd/cleanup.hpp"
#include "cmd/commands.hpp"
#include "cmd/planning.hpp"
#include "platform/browser.hpp"

namespace smoke::cmd {
namespace {

/// These two return what to tell the user.
Result<std::string> consent_at_source(Run& run, const ServerSpec& server, const Lease& lease, const Options& options) {
  const auto show_link = [&] {
    for (const Finding& why : lease.findings) {
      if (why.is(code::consent_needed, code::consent_lapsed)) run.console.say("{}", why.message);
    }
    run.console.say("Sign in to {} at:", server.identity.display_name);
    run.console.print_link(run.console.out, lease.consent_link);
    if (const auto opened = open_in_browser(run.processes, lease.consent_link); !opened)
      print_findings(run, {opened.error()});
  };
  TRY(lease.await_consent(options.sign_in_limit, show_link));
  return "is connected. The next run finishes its install";
}

/// Goes as far as the tool list, signing in wherever the server asks for it or for more scopes.
Result<std::string> sign_in_directly(const mcp::Context& context, const ServerSpec& server, const Lease& lease,
                                     const Options& options, Findings& findings) {
  auth::OAuth& oauth = *lease.oauth;
  const bool afresh = server.kind != SourceKind::config_file || !options.only.empty();
  if (afresh) oauth.ignore_stored_grant();

  mcp::Client client(mcp::route_to(*lease.endpoint, context),
                     server.settings.applied_to(options.run.probe.client, *lease.endpoint), context);
  auto reached = client.connect();
  if (reached && client.server().offers("tools")) reached = client.request({"tools/list"}).map([](const Json&) {});
  // Once the tokens are stored and accepted, the server's other faults are for a run to report.
  if (!reached && (!oauth.has_signed_in() || oauth.has_given_up())) return fail(reached.error());
  if (oauth.has_credentials() && !oauth.has_signed_in()) return "is signed in already";
  if (!oauth.has_credentials() && !TRY(oauth.sign_in_unasked(findings)))
    return "asked for no sign-in, and publishes no OAuth metadata";
  if (oauth.uses_client_credentials())
    return "takes these client credentials. Nothing is stored, so give them to each run";
  return "is signed in. " + auth::outlook(*oauth.grant());
}

std::string why_no_sign_in(const PlannedServer& planned, const Lease& lease) {
  if (!lease.endpoint) return "was not signed in to";
  if (planned.server.kind == SourceKind::gateway) return "needs no consent now";
  return planned.credentials.names.empty() ? "needs no sign-in" : "has its own credentials, so it needs no sign-in";
}

}  // namespace

Result<Exit> login(Run& run, const Options& options) {
  if (options.operands.empty() && options.command.empty() && options.only.empty())
    return cannot_run("login needs a URL or a config file, or --only NAME for a server of the gateway.");
  Options for_login = options;
  for_login.gateway.wants_own_connection = true;
  const PlannedRun all = TRY(make_plan(run, for_login));
  TRY(all.begin());
  Exit worst = Exit::passed;
  for (const PlannedServer& planned : all.plan.servers) {
    if (run.stop.stop_requested()) break;
    const ServerSpec& server = planned.server;
    const Lease lease = server.source->prepare(planned);
    mcp::Workspace workspace(run, server.identity.name);
    Findings findings = lease.findings;
    // The link's own finding would tell the user to do what this command is about to do.
    if (!lease.consent_link.empty())
      std::erase_if(findings, [](const Finding& finding) { return finding.effect != Effect::warning; });
    const auto outcome = !lease.consent_link.empty() ? consent_at_source(run, server, lease, options)
                         : lease.oauth ? sign_in_directly(workspace.context, server, lease, options, findings)
                                       : why_no_sign_in(planned, lease);
    append(findings, workspace.notes.take());
    const Release release = lease.release(LeaseOutcome::worked);
    append(findings, release.findings);
    if (!outcome) findings.push_back(outcome.error());
    const Exit exit = print_findings(run, findings);
    if (exit != Exit::passed || !outcome) worst = std::max(worst, exit == Exit::unusable ? exit : Exit::failed);
    run.console.say("{} {}.", server.identity.display_name, outcome.value_or("could not be signed in to"));
    if (!release.kept.empty()) run.console.say("Created and kept: {}", join(release.kept, ", "));
  }
  return worst;
}

Result<Exit> logout(Run& run, const Options& options) {
  if (options.operands.empty() && options.command.empty() && !options.only.empty())
    return log_out_of_gateway(run, options);
  if (options.operands.empty())
    return cannot_run("logout needs a URL or a config file, or --only NAME for a server of the gateway.");
  const PlannedRun all = TRY(make_plan(run, options));
  Exit worst = Exit::passed;
  for (const PlannedServer& planned : all.plan.servers) {
    using enum auth::OAuth::Farewell;
    const ServerSpec& server = planned.server;
    const Lease lease = server.source->prepare(planned);
    // It may have been signed in to before its entry got a key, or turned OAuth off.
    const auto* http = http_of(lease.endpoint);
    const auto farewell = lease.oauth       ? lease.oauth->log_out()
                          : http != nullptr ? auth::OAuth(http->url, {}, {}, all.shared->oauth_context).log_out()
                                            : nothing_stored;
    if (!farewell || !lease.endpoint) {
      worst = std::max(worst, print_findings(run, farewell ? lease.findings : Findings{farewell.error()}));
      if (!lease.endpoint)
        run.console.say("{} was not logged out of. If you signed in to it, log out of its URL.",
                        server.identity.display_name);
      continue;
    }
    run.console.say("{}: {}.", server.identity.display_name,
                    farewell == revoked     ? "its tokens are revoked and forgotten"
                    : farewell == forgotten ? "its tokens are forgotten"
                                            : "nothing was stored");
  }
  return worst;
}

}  // namespace smoke::cmd
