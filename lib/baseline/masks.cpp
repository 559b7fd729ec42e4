#include "baseline/masks.hpp"

#include "schema/values.hpp"

namespace smoke::drift {
namespace {

Texts keys_of(const Json& object) {
  Texts keys;
  for (const auto& [key, value] : members_at(object)) keys.push_back(key);
  return keys;
}

Json unmasked_object(const Json& saved, const Json& now) {
  const Texts keys = unmasked_names(keys_of(saved), keys_of(now));
  schema::MemberIndex index;
  Json::object_t members;
  members.reserve(keys.size());
  for (const Json& value : saved) {
    const std::string& key = keys[members.size()];
    const Json* counterpart = index.find(now, key);
    members.emplace_back(key, counterpart != nullptr ? unmasked(value, *counterpart) : value);
  }
  return members;
}

Json unmasked_list(const Json& saved, const Json& now) {
  const Texts texts = unmasked_names(texts_at(saved), texts_at(now));
  Json::array_t items;
  for (auto text = texts.begin(); const Json& item : saved) {
    const Json& counterpart = items.size() < now.size() ? now[items.size()] : null_json;
    items.push_back(item.is_string() ? Json(*text++) : unmasked(item, counterpart));
  }
  return items;
}

}  // namespace

Texts unmasked_names(Texts saved, const Texts& now) {
  std::set<std::string> spare(now.begin(), now.end());
  std::multimap<size_t, std::string*, std::greater<>> masked;  // those that show most choose first
  for (std::string& name : saved) {
    if (spare.erase(name) == 0 && contains(name, mask)) masked.emplace(name.size(), &name);
  }
  for (const auto& entry : masked) {
    const auto found = std::ranges::find_if(spare, [&](const auto& name) { return could_be(*entry.second, name); });
    if (found != spare.end()) *entry.second = spare.extract(found).value();
  }
  return saved;
}

Json unmasked(const Json& saved, const Json& now) {
  if (saved.is_object() && now.is_object()) return unmasked_object(saved, now);
  if (saved.is_array() && now.is_array()) return unmasked_list(saved, now);
  const bool fits = saved.is_string() && now.is_string() && could_be(text_at(saved), text_at(now));
  return fits ? now : saved;
}

}  // namespace smoke::drift
