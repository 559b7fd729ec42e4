#include "fleet/fleet.hpp"

#include "base/codes.hpp"
#include "base/encoding.hpp"

namespace smoke {
namespace {

/// "Work IQ Mail MCP" and "WorkIQMail" both give "workiqmail".
std::string simplified(std::string_view name) {
  std::string simple = lower(name);
  std::erase_if(simple, [](unsigned char c) { return c < 0x80 && std::isalnum(c) == 0; });
  return simple.size() > 3 && simple.ends_with("mcp") ? simple.substr(0, simple.size() - 3) : simple;
}

/// Only the best fits are selected. Otherwise "db" could not be chosen without "db-mcp", nor a gateway's
/// "Sentinel MCP" without its plain "Sentinel" connector.
enum class Fit { none, loose, loose_and_mcp, exact };

Fit fit_of(const ServerSpec& server, const std::string& name) {
  if (iequals(server.name, name)) return Fit::exact;
  if (!one_of(simplified(name), {simplified(server.name), simplified(server.display_name)})) return Fit::none;
  return contains(lower(server.name + server.display_name), "mcp") ? Fit::loose_and_mcp : Fit::loose;
}

std::string nearest_names(const std::vector<ServerSpec>& servers, const std::string& wanted) {
  const auto distance = [&](const std::string& name) {
    const std::string simple = simplified(name);
    return contains(simple, wanted) ? 0
                                    : std::min(edit_distance(simple, wanted), edit_distance(simple + "mcp", wanted));
  };
  std::vector<std::pair<size_t, std::string>> ranked;
  for (const ServerSpec& server : servers) {
    ranked.emplace_back(
        std::min(distance(server.name), distance(server.display_name)),
        server.name == server.display_name ? server.name : fmt::format("{} ({})", server.name, server.display_name));
  }
  std::ranges::sort(ranked);
  return fmt::format("{}", fmt::join(ranked | std::views::take(3) | std::views::values, ", "));
}

Result<std::vector<ServerSpec>> select_by_name(std::vector<ServerSpec> servers, const Texts& names) {
  std::vector<bool> chosen(servers.size());
  for (const auto& name : names) {
    std::vector<Fit> fits;
    for (const ServerSpec& server : servers) fits.push_back(fit_of(server, name));
    const Fit best = fits.empty() ? Fit::none : std::ranges::max(fits);
    for (size_t i = 0; i < servers.size(); ++i) chosen[i] = chosen[i] || fits[i] == best;
    if (best == Fit::none)
      return cannot_run("--only: no server is named \"{}\".\nThe nearest: {}.", name,
                        nearest_names(servers, simplified(name)));
  }
  std::vector<ServerSpec> selected;
  for (size_t i = 0; i < servers.size(); ++i) {
    if (chosen[i]) selected.push_back(std::move(servers[i]));
  }
  return selected;
}

}  // namespace

std::string id_for(std::string_view stable_name) { return hex(sha256(stable_name).substr(0, 7)); }

/// A comma would part two names, and `fit_of` finds one without its punctuation.
std::string selector_for(std::string_view name) { return replace_all(name, ",", " "); }

void guarded(Findings& findings, const std::function<void()>& work) {
  try {
    work();
  } catch (const std::bad_alloc&) {
    findings.push_back(out_of_memory());
  } catch (const std::exception& error) {
    findings.push_back(code::internal_error("{}", error.what()));
  }
}

Result<std::vector<ServerSpec>> Fleet::select(const Texts& names, Shard shard) const {
  std::vector<ServerSpec> servers;
  for (const auto& source : sources) {
    auto listed = TRY(source->servers());
    for (ServerSpec& server : listed) server.source = source.get();
    servers.insert(servers.end(), std::move_iterator(listed.begin()), std::move_iterator(listed.end()));
  }
  if (!names.empty()) servers = TRY(select_by_name(std::move(servers), names));
  std::erase_if(servers,
                [&](const auto& server) { return std::stoull(server.id, nullptr, 16) % shard.of != shard.number - 1; });
  if (servers.empty())
    return cannot_run("No server is selected: --shard {}/{} is empty.\nUse fewer shards.", shard.number, shard.of);
  return servers;
}

}  // namespace smoke
