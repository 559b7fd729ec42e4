#include "plan/plan.hpp"

#include "plan/steps.hpp"

namespace smoke {
namespace {

/// A server's shard depends on its id alone, so it stays there when others come and go.
bool is_in(Shard shard, const ServerIdentity& server) {
  return std::stoull(server.id, nullptr, 16) % shard.of == shard.number - 1;
}

Result<Fleet> list_and_select(const PlanRequest& request, std::span<const std::shared_ptr<Source>> sources) {
  Fleet fleet;
  for (const auto& source : sources) {
    for (ServerSpec& server : TRY(source->servers())) {
      server.source = source.get();
      PlannedServer& planned =
          fleet.servers.emplace_back(PlannedServer{.credentials = server.credentials, .calls = request.calls});
      planned.calls.working_folder = server.settings.stated_folder;
      if (server.turned_off) planned.calls.turned_off = std::move(server.turned_off);
      planned.server = std::move(server);
      if (!planned.server.only_if_named) fleet.named.push_back(fleet.servers.size() - 1);
    }
  }
  if (!request.only.empty()) fleet.named = TRY(ServerIndex(fleet.identities()).select(request.only));
  if (fleet.named.empty())
    return cannot_run("The gateway's catalog has no MCP server of Microsoft's.\nName a connector with --only.");

  // One shard may have nothing to test. If none has, each of them says so.
  const auto can_be_probed = [&](size_t position) { return fleet.servers[position].server.can_be_probed(); };
  if (request.shard.of > 1 && std::ranges::none_of(fleet.named, can_be_probed))
    return cannot_run("No shard has a server that can be tested.\nLeave out --shard to see why.");
  std::ranges::copy_if(fleet.named, std::back_inserter(fleet.in_shard),
                       [&](size_t position) { return is_in(request.shard, fleet.servers[position].server.identity); });
  return fleet;
}

auto refuse_unmatched(const BaselineFile& baseline, const Fleet& fleet) {
  const std::string saved = baseline.servers.empty() ? "" : baseline.servers.front().identity.name;
  const std::string nearest = ServerIndex(fleet.identities()).nearest(saved, 1);
  const std::string why = saved.empty() ? "it has no server"
                          : saved == nearest
                              ? fmt::format("its \"{}\" had other arguments or another address", saved)
                              : fmt::format(R"(it has "{}", and the nearest here is "{}")", saved, nearest);
  return cannot_run(
      "The baseline {} matches none of this run's servers: {}.\n"
      "Name the servers as they were named when it was written, or add them with --update-baseline.",
      baseline.path.string(), why);
}

/// Gives each server its entry. Returns a note about the entries that are left over.
Result<Findings> bind_baseline(Fleet& fleet, BaselineFile baseline) {
  auto pairs = pair_up(fleet.identities(), identities_of(baseline.servers), Addresses::may_differ);
  if (!baseline.is_updated && std::ranges::none_of(pairs, [](const auto& entry) { return entry.has_value(); })) {
    // One server has moved to another port, or its command has new arguments.
    if (fleet.named.size() == 1 && baseline.servers.size() == 1) {
      pairs[fleet.named.front()] = 0;
    } else {
      return refuse_unmatched(baseline, fleet);
    }
  }

  std::vector<bool> used(baseline.servers.size());
  for (size_t position = 0; position < pairs.size(); ++position) {
    if (!pairs[position]) continue;
    used[*pairs[position]] = true;
    fleet.servers[position].baseline = std::move(baseline.servers[*pairs[position]]);
  }
  Texts unused;
  for (size_t position = 0; position < used.size(); ++position) {
    if (!used[position]) unused.push_back(baseline.servers[position].identity.name);
  }
  if (unused.empty()) return {};
  return Findings{code::entry_unused("The baseline {} also has {}, which is not among this run's servers.",
                                     baseline.path.string(), list_some(unused))};
}

/// Makes the probe behave as the one client of --client does, or else as the client whose config file it is.
void stand_in_for_client(ServerSpec& server, const Clients& named) {
  const bool has_own = server.kind == SourceKind::config_file && !server.own_clients.empty();
  if (named.size() != 1 && !has_own) return;
  const clients::ClientInfo& client = clients::info_of(*(named.size() == 1 ? named : server.own_clients).begin());
  server.settings.manners = client.manners;
  auto* command = server.endpoint ? std::get_if<Command>(&*server.endpoint) : nullptr;
  if (command == nullptr || !client.manners.starts_in_root) return;
  command->folder = std::filesystem::current_path().root_path();
  const auto is_relative_file = [](const Path& word) { return word.is_relative() && word.has_extension(); };
  if (std::ranges::none_of(command->argv, is_relative_file)) return;
  server.settings.clues.push_back(
      {code::child_environment("It was started in {}, as {} does.", command->folder.string(), client.label)
           .with_hint("Use absolute paths in its command and arguments."),
       {code::process_exited, code::command_not_found, code::tool_error}});
}

}  // namespace

Identities Fleet::identities() const {
  Identities all;
  for (const PlannedServer& planned : servers) all.push_back(&planned.server.identity);
  return all;
}

Target PlannedServer::target_at(mcp::Endpoint endpoint) const {
  return {.endpoint = std::move(endpoint),
          .name = server.identity.name,
          .named_by_config = server.kind == SourceKind::config_file,
          .credential_names = credentials.names,
          .settings = server.settings,
          .calls = calls,
          .expectations = expectations,
          .rules_by_own_name = rules_by_own_name};
}

Result<Plan> plan_run(PlanRequest request, std::span<const std::shared_ptr<Source>> sources) {
  Fleet fleet = TRY(list_and_select(request, sources));
  TRY(bind_credentials(fleet, request.credentials));
  Plan plan{.findings = TRY(bind_rules(fleet, request))};
  if (request.baseline) {
    plan.baseline = request.baseline->is_updated ? BaselineUse::update : BaselineUse::compare;
    append(plan.findings, TRY(bind_baseline(fleet, std::move(*request.baseline))));
  }
  plan.servers.reserve(fleet.in_shard.size());
  for (const size_t position : fleet.in_shard) {
    PlannedServer& planned = plan.servers.emplace_back(std::move(fleet.servers[position]));
    stand_in_for_client(planned.server, request.clients);
    planned.expectations = expectations_in(planned.calls);
    if (plan.baseline == BaselineUse::compare && planned.baseline && planned.baseline->tools)
      planned.expectations.push_back({Expectation::Kind::baseline, "the comparison with the baseline"});
  }
  return plan;
}

}  // namespace smoke
