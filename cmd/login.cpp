// mcp-smoke login|logout [TARGET]
#include "auth/lifetime.hpp"
#include "base/codes.hpp"
#include "cmd/commands.hpp"
#include "cmd/sources.hpp"
#include "platform/browser.hpp"

namespace smoke::cmd {
namespace {

/// These two return what to tell the user.
Result<std::string> consent_at_source(Run& run, const ServerSpec& server, const Lease& lease, const Options& options) {
  const auto show_link = [&] {
    run.console.say("Sign in to {} at:", server.display_name);
    run.console.print_link(run.console.out, lease.consent_link);
    if (const auto opened = open_in_browser(run.processes, lease.consent_link); !opened)
      print_findings(run, {opened.error()});
  };
  TRY(lease.await_consent(options.sign_in_limit, show_link));
  return "is connected. The next run finishes its install";
}

/// Goes as far as the tool list, signing in wherever the server asks for it or for more scopes.
Result<std::string> sign_in_directly(const mcp::Context& context, const Lease& lease, const Options& options,
                                     Findings& findings) {
  auth::OAuth& oauth = *lease.oauth;
  const bool afresh = !lease.target->named_by_config || !options.only.empty();
  if (afresh) oauth.ignore_stored_grant();

  mcp::Client client(mcp::route_to(lease.target->endpoint, context),
                     lease.target->terms.applied_to(options.plan.probe.client, lease.target->endpoint), context);
  auto reached = client.connect();
  if (reached && client.server().offers("tools")) reached = client.request({"tools/list"}).map([](const Json&) {});
  // Once the tokens are stored and accepted, the server's other faults are for a run to report.
  if (!reached && (!oauth.has_signed_in() || oauth.has_given_up())) return fail(reached.error());
  if (oauth.has_credentials() && !oauth.has_signed_in()) return "is signed in already";
  if (!oauth.has_credentials() && !TRY(oauth.sign_in_unasked(findings)))
    return "asked for no sign-in, and publishes no OAuth metadata";
  return "is signed in. " + auth::outlook(*oauth.grant());
}

std::string why_no_sign_in(const ServerSpec& server, const Lease& lease) {
  if (!lease.target) return "was not signed in to";
  if (std::holds_alternative<SourceCredentials>(server.auth)) return "needs no consent now";
  return std::holds_alternative<GivenCredentials>(server.auth) ? "has its own credentials, so it needs no sign-in"
                                                               : "needs no sign-in";
}

}  // namespace

Result<Exit> login(Run& run, const Options& options) {
  const Sources sources = TRY(open_sources(run, options));
  if (sources.gateway && options.only.empty())
    return cannot_run("login needs a URL or a config file, or --only NAME for a server of the gateway.");
  Exit worst = Exit::passed;
  for (const ServerSpec& server : TRY(sources.fleet.select(options.only, options.shard))) {
    if (run.stop.stop_requested()) break;
    const Lease lease = server.source->prepare(server);
    mcp::Workspace workspace(run);
    Findings findings = lease.consent_link.empty() ? lease.findings : Findings();
    const auto outcome = !lease.consent_link.empty() ? consent_at_source(run, server, lease, options)
                         : lease.oauth               ? sign_in_directly(workspace.context, lease, options, findings)
                                                     : why_no_sign_in(server, lease);
    append(findings, workspace.notes.take());
    append(findings, lease.release(Use::worked).findings);
    if (!outcome) findings.push_back(outcome.error());
    const Exit exit = print_findings(run, findings);
    if (exit != Exit::passed || !outcome) worst = std::max(worst, exit == Exit::unusable ? exit : Exit::failed);
    run.console.say("{} {}.", server.display_name, outcome.value_or("could not be signed in to"));
  }
  return worst;
}

Result<Exit> logout(Run& run, const Options& options) {
  if (options.operands.empty())
    return cannot_run("logout needs a URL or a config file.\nA gateway's connections are removed in the Azure portal.");
  const Sources sources = TRY(open_sources(run, options));
  Exit worst = Exit::passed;
  for (const ServerSpec& server : TRY(sources.fleet.select(options.only, options.shard))) {
    using enum auth::OAuth::Farewell;
    const Lease lease = server.source->prepare(server);
    // It may have been signed in to before its entry got a key, or turned OAuth off.
    const auto* http = lease.target ? http_of(lease.target->endpoint) : nullptr;
    const auto farewell = lease.oauth       ? lease.oauth->log_out()
                          : http != nullptr ? auth::OAuth(http->url, {}, {}, sources.common->oauth_context).log_out()
                                            : nothing_stored;
    if (!farewell || !lease.target) {
      worst = std::max(worst, print_findings(run, farewell ? lease.findings : Findings{farewell.error()}));
      if (!lease.target)
        run.console.say("{} was not logged out of. If you signed in to it, log out of its URL.", server.display_name);
      continue;
    }
    run.console.say("{}: {}.", server.display_name,
                    farewell == revoked     ? "its tokens are revoked and forgotten"
                    : farewell == forgotten ? "its tokens are forgotten"
                                            : "nothing was stored");
  }
  return worst;
}

}  // namespace smoke::cmd
