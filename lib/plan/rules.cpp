// Matches the entries of --safe-tools files to servers. An entry that matches none may be a typing error, and then
// the call that it was to prevent would be made.
#include "base/regex.hpp"
#include "plan/steps.hpp"

namespace smoke {
namespace {

using safe_tools::ServerRules;
using Expander = decltype(PlanRequest::expand);

/// An entry, and where it stands.
struct LocatedRules {
  std::string place;  ///< for a message: "shop" in safe.json
  std::string key;
  ServerRules rules;
};
using LocatedList = std::vector<const LocatedRules*>;

/// `kept` are the names that checks keep. Their values come during the run.
Result<Json> with_variables(Json value, const std::string& key, const std::set<std::string>& kept,
                            const Expander& expand) {
  static const Regex reference(R"(\$\{([^{}]++)\})");
  if (value.is_structured()) {
    for (auto item = value.begin(); item != value.end(); ++item)
      *item = TRY(with_variables(*item, value.is_object() ? item.key() : key, kept, expand));
  }
  if (!value.is_string()) return value;
  const std::string written = text_at(value);
  std::string text;
  size_t copied = 0;
  for (const auto& match : reference.find_all(written)) {
    if (!kept.contains(std::string(match[1]))) continue;
    text += TRY(expand(key, written.substr(copied, offset_of(match[0], written) - copied))) + std::string(match[0]);
    copied = offset_of(match[0], written) + match[0].size();
  }
  return Json(text + TRY(expand(key, written.substr(copied))));
}

Result<ServerRules> with_variables(ServerRules rules, const Expander& expand) {
  std::set<std::string> kept;
  for (const safe_tools::Check& check : rules.checks) {
    for (const auto& [name, pointer] : check.keep) kept.insert(name);
  }
  const auto fill_in = [&](std::optional<Json>& arguments) -> Result<void> {
    if (arguments) *arguments = TRY(with_variables(*arguments, "", kept, expand));
    return {};
  };
  TRY(fill_in(rules.arguments));
  for (safe_tools::Check& check : rules.checks) TRY(fill_in(check.arguments));
  return rules;
}

/// All the entries of one server as one. With no `expand`, no call will be made, so no variable is needed.
Result<ServerRules> combined(const LocatedList& entries, const std::string& server, const Expander& expand) {
  ServerRules all;
  for (const LocatedRules* entry : entries) {
    auto both = safe_tools::merged(std::move(all), entry->rules);
    if (!both) {
      return cannot_run("The entries {} and {} are both for the server {}, and {}.\nKeep one of them.",
                        entries.front()->place, entry->place, server, both.error().message);
    }
    all = std::move(*both);
  }
  if (!expand || !all.has_calls()) return all;
  return with_variables(std::move(all), expand).map_error([&](Finding error) {
    error.message =
        fmt::format("The entry {}: {}",
                    (*std::ranges::find_if(entries, [](const auto* entry) { return entry->rules.has_calls(); }))->place,
                    error.message);
    return error;
  });
}

/// Calls that were written for staging must not run on a production server of the same name.
Result<void> check_one_address(const LocatedRules& entry, const Positions& matched, const Fleet& fleet) {
  std::map<std::string_view, std::string> addresses;
  for (const size_t position : matched) {
    const ServerSpec& server = fleet.servers[position].server;
    if (server.can_be_probed()) addresses.emplace(server.identity.address_id, server.identity.address);
  }
  if (!entry.rules.has_calls() || addresses.size() < 2) return {};
  return cannot_run(
      "The entry {} has calls of its own, and matches several servers: {}.\nUse one server's URL as the key, or give "
      "each server its own name.",
      entry.place, fmt::join(addresses | std::views::values | std::views::take(5), ", "));
}

/// For the one URL or command of a run, whose entry may have the name that the server gives itself.
RulesByOwnName decide_later(std::vector<LocatedRules> entries, const ServerIdentity& server, Expander expand) {
  return [entries = std::move(entries), server,
          expand = std::move(expand)](const std::string& own_name) -> Result<ServerRules> {
    const ServerIndex index({&server});
    LocatedList matched;
    for (const LocatedRules& entry : entries) {
      if (iequals(entry.key, own_name) || !index.with_key(entry.key).empty()) matched.push_back(&entry);
    }
    if (matched.empty()) {
      return fail(code::entry_unmatched(
          "The entry {} matches no server, so no tool was called. This server is {}, and calls itself \"{}\".",
          entries.front().place, server.name, own_name));
    }
    return combined(matched, server.name, expand).map_error([](const Finding& error) {
      return code::entry_unmatched("{}", error.message).with_hint(error.hint);
    });
  };
}

/// What the entries that match no server forbid, by their keys in lower case.
using Restrictions = std::map<std::string, ServerRules>;

Restrictions restrictions_in(const LocatedList& entries) {
  Restrictions all;
  for (const LocatedRules* entry : entries) {
    ServerRules& rules = all[lower(entry->key)];
    append(rules.never, entry->rules.never);
    if (entry->rules.skip) rules.skip = entry->rules.skip;
  }
  return all;
}

/// A server's own name never selects calls for it. But a stray entry of that name was probably meant for it, and to
/// respect what that forbids can do no harm.
RulesByOwnName restrict_later(ServerRules own, std::shared_ptr<const Restrictions> restrictions) {
  return [own = std::move(own),
          restrictions = std::move(restrictions)](const std::string& own_name) -> Result<ServerRules> {
    ServerRules rules = own;
    if (const auto found = restrictions->find(lower(own_name)); found != restrictions->end()) {
      append(rules.never, found->second.never);
      if (!rules.has_calls() && !rules.skip) rules.skip = found->second.skip;
    }
    return rules;
  };
}

}  // namespace

Result<Findings> bind_rules(Fleet& fleet, const PlanRequest& request) {
  std::vector<LocatedRules> entries;
  for (const auto& [path, in_file] : request.rules_files) {
    for (const auto& [key, rules] : in_file)
      entries.push_back({fmt::format("\"{}\" in {}", key, path.string()), key, rules});
  }
  if (entries.empty()) return {};

  const ServerIndex index(fleet.identities());
  std::vector<LocatedList> of_server(fleet.servers.size());
  LocatedList unmatched;
  for (const LocatedRules& entry : entries) {
    const Positions matched = index.with_key(entry.key);
    TRY(check_one_address(entry, matched, fleet));
    for (const size_t position : matched) of_server[position].push_back(&entry);
    if (matched.empty()) unmatched.push_back(&entry);
  }

  const Expander expand = request.calls.enabled ? request.expand : Expander();
  const bool is_lone =
      fleet.servers.size() == 1 && one_of(fleet.servers.front().server.kind, {SourceKind::url, SourceKind::command});
  const auto restrictions = std::make_shared<const Restrictions>(restrictions_in(unmatched));
  for (const size_t position : fleet.in_shard) {
    PlannedServer& planned = fleet.servers[position];
    const ServerIdentity& server = planned.server.identity;
    planned.calls.user = TRY(combined(of_server[position], server.name, expand));
    if (unmatched.empty()) continue;
    if (is_lone) {
      for (const LocatedRules* entry : unmatched) planned.undecided_keys.push_back(entry->key);
      planned.rules_by_own_name = decide_later(entries, server, expand);
    } else if (of_server[position].empty()) {
      const LocatedRules& stray = *unmatched.front();
      return fail(code::entry_unmatched("The entry {} matches no server. The nearest is \"{}\".", stray.place,
                                        index.nearest(stray.key, 1)));
    } else {
      planned.rules_by_own_name = restrict_later(planned.calls.user, restrictions);
    }
  }
  if (unmatched.empty() || is_lone) return {};
  Texts places;
  for (const LocatedRules* entry : unmatched) places.push_back(entry->place);
  return Findings{code::entry_unused("No server matches the entry {}.", list_some(places))};
}

}  // namespace smoke
