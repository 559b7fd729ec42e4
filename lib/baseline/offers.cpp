#include "baseline/offers.hpp"

#include <ranges>

#include "base/codes.hpp"
#include "baseline/file.hpp"
#include "baseline/masks.hpp"

namespace smoke::drift {
namespace {

/// In the order of OfferKind.
constexpr std::array<std::string_view, 4> inventory_keys{"calls", "resources", "resourceTemplates", "prompts"};

/// A shape's texts are all ours, but a key may be a secret. One that only some items have is no promise, and may be
/// data.
Json shape_to_save(const Json& shape, const Secrets& secrets) {
  if (shape.is_primitive()) return shape;
  Json kept = shape.is_array() ? Json::array() : Json::object();
  for (const Json& item : list_at(shape)) kept.push_back(shape_to_save(item, secrets));
  for (const auto& [key, field] : members_at(shape)) {
    if (!key.ends_with('?') && secrets.redact(key) == key) kept[key] = shape_to_save(field, secrets);
  }
  return kept;
}

std::string type_in(const Json& shape) {
  return shape.is_array() ? "list" : shape.is_object() ? "object" : excerpt(text_at(shape));
}

/// Adds what a reader of the old result would miss in the new one. A new field is no loss.
void compare_shapes(const std::string& place, const Json& before, const Json& now, Texts& losses) {
  const auto lose = [&](std::string_view what) { losses.push_back(fmt::format("{} ({})", place, what)); };
  if (one_of(type_in(before), {"null", "empty text", mixed_types})) return;
  if (type_in(before) != type_in(now)) return lose(fmt::format("from {} to {}", type_in(before), type_in(now)));
  if (before.is_primitive() || before.empty()) return;
  if (now.empty()) return lose("now empty");
  if (before.is_array()) return compare_shapes(place + "[]", before.front(), now.front(), losses);
  if (before.contains("*") != now.contains("*")) return;  // we cannot tell which key is which
  for (const auto& [key, field] : members_at(before)) {
    const std::string inner = place + "." + excerpt(key);
    const Json& counterpart = field_of(now, key);
    counterpart.is_null() ? losses.push_back(inner + " (lost)") : compare_shapes(inner, field, counterpart, losses);
  }
}

Texts names_in(const Offers& offers) {
  const auto names = offers | std::views::keys;
  return {names.begin(), names.end()};
}

/// The changes in an inventory, by the finding that they go into.
struct OfferTally {
  Findings findings;
  Texts demanded, unreached, reshaped;
  size_t new_results = 0;

  void compare(OfferKind kind, const Offers& before, Offers now, bool tried_all) {
    const Texts names = unmasked_names(names_in(before), names_in(now));
    const auto is_new_result = [](const Offer& offer) { return !offer.result.is_null(); };
    Texts removed;
    for (auto name = names.begin(); const Offer& was : before | std::views::values) {
      const std::string subject = excerpt(*name);
      const auto found = now.extract(*name++);
      if (found.empty()) {
        removed.push_back(subject);
        continue;
      }
      const Offer& is = found.mapped();
      for (const Texts known = unmasked_names(was.required, is.required); const std::string& argument : is.required) {
        if (!has(known, argument)) demanded.push_back(subject + "." + excerpt(argument));
      }
      if (was.result.is_null()) {
        new_results += tried_all && is_new_result(is) ? 1 : 0;
      } else if (!is.result.is_null()) {
        compare_shapes(subject, was.result, is.result, reshaped);
      } else if (tried_all && !is.failed) {
        unreached.push_back(subject);
      }
    }
    if (tried_all) new_results += static_cast<size_t>(std::ranges::count_if(now | std::views::values, is_new_result));
    if (kind == OfferKind::tool) return;
    const std::string_view noun = name_in(offer_nouns, kind);
    add_finding(findings, code::baseline_broken, removed, noun, "removed");
    if (kind != OfferKind::resource)
      return add_finding(findings, code::baseline_extended, names_in(now), noun, "added");
    // A resource's name is content, which a report holds only as part of an error.
    if (!now.empty())
      findings.push_back(code::baseline_extended("{} added since the baseline.", count_of(now.size(), noun)));
  }
};

}  // namespace

void add_finding(Findings& all, const Code& kind, const Texts& items, std::string_view noun, std::string_view what) {
  if (items.empty()) return;
  all.push_back(
      kind("{} {} since the baseline: {}.", count_of(items.size(), noun), what, excerpt(list_some(items, 10), 4000)));
}

void write_inventory(const Inventory& inventory, Json& entry) {
  for (const auto& [kind, offers] : inventory.listed) {
    Json::object_t saved;
    for (const auto& [name, offer] : offers) {
      Json details = Json::object();
      if (!offer.required.empty()) details["required"] = offer.required;
      if (!offer.result.is_null()) details["result"] = offer.result;
      if (kind != OfferKind::tool || !details.empty()) saved.emplace_back(name, sorted(details));
    }
    entry[name_in(inventory_keys, kind)] = std::move(saved);
  }
}

bool has_sound_inventory(const Json& entry) {
  return std::ranges::all_of(inventory_keys, [&](std::string_view key) {
    const Json& offers = at(entry, key);
    return offers.is_null() || (offers.is_object() && std::ranges::all_of(offers, &Json::is_object));
  });
}

Inventory read_inventory(const Json& entry) {
  Inventory inventory;
  for (const auto& [key, saved] : members_at(entry)) {
    const auto kind = named_in<OfferKind>(inventory_keys, key);
    if (!kind) continue;
    Offers& offers = inventory.listed[*kind];
    for (const auto& [name, offer] : members_at(saved))
      offers[name] = {texts_at(offer, "required"), at(offer, "result")};
  }
  return inventory;
}

Inventory updated_inventory(const Inventory& saved, const Inventory& fresh, const Secrets& secrets) {
  const auto masked_name = [&](const std::string& name) { return secrets.redact(name, Masks::one_for_each_word); };
  Inventory updated = saved;
  for (const auto& [kind, offers] : fresh.listed) {
    Offers old = std::exchange(updated.listed[kind], {});
    for (const auto& [name, offer] : offers) {
      Offer kept{.result = shape_to_save(offer.result, secrets)};
      std::ranges::transform(offer.required, std::back_inserter(kept.required), masked_name);
      if (kept.result.is_null() && !fresh.tried_all.contains(kind)) kept.result = old[masked_name(name)].result;
      updated.listed[kind][masked_name(name)] = std::move(kept);
    }
  }
  return updated;
}

Findings compare_inventories(const Inventory& before, const Inventory& now) {
  OfferTally tally;
  for (const auto& [kind, offers] : now.listed) {
    const bool tried_all = now.tried_all.contains(kind);
    if (before.listed.contains(kind)) {
      tally.compare(kind, before.listed.at(kind), offers, tried_all);
    } else if (kind == OfferKind::tool) {
      tally.compare(kind, {}, offers, tried_all);
    }
  }
  Findings all = std::move(tally.findings);
  add_finding(all, code::baseline_broken, tally.demanded, "prompt argument", "newly required");
  add_finding(all, code::baseline_result_changed, tally.reshaped, "result", "changed in shape");
  add_finding(all, code::baseline_call_lost, tally.unreached, "call", "no longer made");
  if (tally.new_results > 0) {
    all.push_back(code::baseline_extended("The baseline has no shape for {}, so nothing was compared there.",
                                          count_of(tally.new_results, "result")));
  }
  return all;
}

}  // namespace smoke::drift
