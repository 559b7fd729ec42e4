#include "identity/matching.hpp"

#include <deque>

#include "base/codes.hpp"
#include "base/secrets.hpp"

namespace smoke {
namespace {

/// "Work IQ Mail MCP" and "WorkIQMail" both give "workiqmail".
std::string loose_name(std::string_view name) {
  std::string simple = lower(name);
  std::erase_if(simple, [](unsigned char c) { return c < 0x80 && std::isalnum(c) == 0; });
  return simple.size() > 3 && simple.ends_with("mcp") ? simple.substr(0, simple.size() - 3) : simple;
}

void enter(std::map<std::string, Positions>& index, const std::string& word, size_t position) {
  if (Positions& found = index[word]; found.empty() || found.back() != position) found.push_back(position);
}

Positions look_up(const std::map<std::string, Positions>& index, const std::string& word) {
  const auto found = index.find(word);
  return found == index.end() ? Positions() : found->second;
}

/// Pairs servers in rounds, from the surest evidence to the weakest.
class Pairing {
 public:
  using Field = std::string ServerIdentity::*;

  Pairing(const Identities& current, const Identities& saved) : pairs(current.size()), current_(current) {
    for (size_t position = 0; position < saved.size(); ++position) free_.emplace(position, saved[position]);
  }

  /// Pairs those that agree in both fields, in their order. Only saved servers that `takes_part` accepts are used.
  void by(Field name, Field address, const auto& takes_part) {
    std::map<std::pair<std::string_view, std::string_view>, std::deque<size_t>> waiting;
    for (const auto& [position, server] : free_) {
      if (takes_part(*server)) waiting[{server->*name, server->*address}].push_back(position);
    }
    for (size_t index = 0; index < current_.size() && !waiting.empty(); ++index) {
      const auto found = waiting.find({current_[index]->*name, current_[index]->*address});
      if (pairs[index] || found == waiting.end() || found->second.empty()) continue;
      pair(index, found->second.front());
      found->second.pop_front();
    }
  }

  /// A saved URL has its secrets masked.
  void by_masked_name() {
    std::erase_if(free_,
                  [](const auto& saved) { return !saved.second->id.empty() || !contains(saved.second->name, mask); });
    for (size_t index = 0; index < current_.size(); ++index) {
      const auto fits = [&](const auto& saved) { return could_be(saved.second->name, current_[index]->name); };
      if (const auto found = std::ranges::find_if(free_, fits); !pairs[index] && found != free_.end())
        pair(index, found->first);
    }
  }

  std::vector<std::optional<size_t>> pairs;

 private:
  void pair(size_t index, size_t position) {
    pairs[index] = position;
    free_.erase(position);
  }

  const Identities& current_;
  std::map<size_t, const ServerIdentity*> free_;
};

}  // namespace

ServerIndex::ServerIndex(Identities servers) : servers_(std::move(servers)) {
  for (size_t position = 0; position < servers_.size(); ++position) {
    const ServerIdentity& server = *servers_[position];
    for (const std::string& name : {server.name, server.display_name}) {
      enter(by_key_, lower(name), position);
      enter(by_loose_name_, loose_name(name), position);
    }
    if (contains(server.address, "://")) enter(by_key_, lower(server.address), position);
  }
}

Positions ServerIndex::with_key(std::string_view key) const { return look_up(by_key_, lower(key)); }

/// Only the best fits count. Otherwise "db" could not be chosen without "db-mcp", nor a gateway's "Sentinel MCP"
/// without its plain "Sentinel" connector.
Positions ServerIndex::named(std::string_view name) const {
  const Positions loose = look_up(by_loose_name_, loose_name(name));
  Positions exact;
  Positions with_mcp;
  for (const size_t position : loose) {
    const ServerIdentity& server = *servers_[position];
    if (iequals(server.name, name)) exact.push_back(position);
    if (contains(lower(server.name + server.display_name), "mcp")) with_mcp.push_back(position);
  }
  return !exact.empty() ? exact : !with_mcp.empty() ? with_mcp : loose;
}

Result<Positions> ServerIndex::select(const Texts& names) const {
  std::set<size_t> selected;
  for (const std::string& name : names) {
    const Positions found = named(name);
    if (found.empty()) {
      return cannot_run("--only: no server is named \"{}\".\n{}.", name,
                        servers_.empty() ? "No servers are listed at all" : "The nearest: " + nearest(name, 3));
    }
    selected.insert(found.begin(), found.end());
  }
  return Positions(selected.begin(), selected.end());
}

std::string ServerIndex::nearest(std::string_view wanted, size_t count) const {
  const std::string simple = loose_name(wanted);
  const auto distance = [&](const std::string& name) {
    const std::string other = loose_name(name);
    return contains(other, simple) ? 0 : std::min(edit_distance(other, simple), edit_distance(other + "mcp", simple));
  };
  std::set<std::pair<size_t, std::string>> ranked;
  for (const ServerIdentity* server : servers_) {
    const size_t by_address = contains(wanted, "://") ? distance(server->address) : SIZE_MAX;
    const bool has_title = server->name != server->display_name;
    ranked.emplace(std::min({distance(server->name), distance(server->display_name), by_address}),
                   has_title ? fmt::format("{} ({})", server->name, server->display_name) : server->name);
  }
  return fmt::format("{}", fmt::join(ranked | std::views::take(count) | std::views::values, ", "));
}

/// A comma would separate two names, and --only finds a name without its punctuation.
std::string selector_for(std::string_view name) { return replace_all(name, ",", " "); }

std::vector<std::optional<size_t>> pair_up(const Identities& current, const Identities& saved, Addresses addresses) {
  using Server = ServerIdentity;
  std::map<std::string_view, size_t> namesakes;
  for (const Server* server : current) ++namesakes[server->name];
  // With no address to go by, a result belongs to a server only if no other has its name.
  const auto name_is_enough = [&](const Server& server) {
    return addresses == Addresses::may_differ ||
           (server.address.empty() && server.address_id.empty() && namesakes[server.name] == 1);
  };
  const auto has_only_address = [](const Server& server) {
    return server.address_id.empty() && !server.address.empty();
  };

  // The first release wrote no ids, and the second no address ids.
  Pairing pairing(current, saved);
  pairing.by(&Server::id, &Server::address_id, [](const Server& server) { return !server.address_id.empty(); });
  pairing.by(&Server::id, &Server::address, has_only_address);
  pairing.by(&Server::name, &Server::address,
             [&](const Server& server) { return server.id.empty() && has_only_address(server); });
  pairing.by(&Server::id, &Server::id,
             [&](const Server& server) { return !server.id.empty() && name_is_enough(server); });
  pairing.by(&Server::name, &Server::name,
             [&](const Server& server) { return server.id.empty() && name_is_enough(server); });
  if (addresses == Addresses::may_differ) pairing.by_masked_name();
  return std::move(pairing.pairs);
}

}  // namespace smoke
