#include "schema/alternatives.hpp"

#include "schema/document.hpp"

namespace smoke::schema {
namespace {

constexpr std::array<std::pair<std::string_view, unsigned>, 7> type_kinds{{{"array", arrays},
                                                                           {"boolean", booleans},
                                                                           {"number", numbers},
                                                                           {"integer", integers},
                                                                           {"object", objects},
                                                                           {"string", strings},
                                                                           {"null", nulls}}};

unsigned kinds_named(std::string_view type) {
  for (const auto& [name, kinds] : type_kinds) {
    if (name == type) return kinds;
  }
  return anything;
}

unsigned declared_kinds(const Json& part) {
  if (part == false) return 0;
  unsigned kinds = at(part, "type").is_array() ? 0 : kinds_named(text_at(part, "type"));
  for (const std::string& type : texts_at(part, "type")) kinds |= kinds_named(type);
  return at(part, "nullable") == true ? kinds | nulls : kinds;
}

void keep_only(Values allowed, Alternative& shape) {
  if (shape.values) std::erase_if(allowed, [&](const auto& value) { return !shape.values->contains(value.first); });
  shape.values = std::move(allowed);
}

}  // namespace

unsigned kind_of(const Json& value) {
  return value.is_number() ? (is_integer(value) ? integers : fractions) : kinds_named(value.type_name());
}

std::string type_names(unsigned kinds) {
  if (kinds == anything) return "any";
  Texts names;
  for (const auto& [name, named] : type_kinds) {
    if ((kinds & named) == 0 || (named == numbers && (kinds & fractions) == 0)) continue;
    names.emplace_back(name);
    kinds &= ~named;
  }
  return names.empty() ? "none" : join(names, "|");
}

Schemas Alternative::operator[](std::string_view keyword) const {
  Schemas found;
  for (const Json* part : parts) {
    if (const Json& value = member(*part, keyword); !value.is_null()) found.push_back(&value);
  }
  return found;
}

Values WorkLimit::distinct(const Schemas& values) {
  Values found;
  for (const Json* value : values) {
    std::string key = canonical(*value);
    if (!spend(1 + key.size() / 32)) break;
    found.emplace(std::move(key), value);
  }
  return found;
}

const Json* AlternativeReader::target_of(const Json& reference) {
  const std::string text = text_at(reference);
  work_.spend(text.size() / 32);
  return text.starts_with('#') ? follow_pointer(root_, text.substr(1), members_) : nullptr;
}

AlternativeReader::Alternatives AlternativeReader::branch(const Alternatives& so_far, const Json::array_t& branches) {
  if (branches_ == Branches::first_not_null) {
    const auto first = std::ranges::find_if(branches, [](const Json& one) { return at(one, "type") != "null"; });
    return first == branches.end() ? so_far : expand(so_far, *first);
  }
  Alternatives all;
  for (const Json& one : branches) {
    if (!work_.exhausted()) append(all, expand(so_far, one));
  }
  return all;
}

AlternativeReader::Alternatives AlternativeReader::expand(Alternatives so_far, const Json& schema) {
  if (has(trail_, &schema) || !work_.spend(1 + schema.size(), trail_.size())) return so_far;
  const Json* target = target_of(at(schema, "$ref"));
  for (Schemas& parts : so_far) {
    work_.spend(1 + parts.size());
    if ((target == nullptr || schema.size() > 1) && !has(parts, &schema)) parts.push_back(&schema);
  }
  trail_.push_back(&schema);
  if (target != nullptr) so_far = expand(std::move(so_far), *target);
  for (const Json& part : list_at(schema, "allOf")) so_far = expand(std::move(so_far), part);
  for (const auto* keyword : {"anyOf", "oneOf"}) {
    if (at(schema, keyword).is_array()) so_far = branch(so_far, list_at(schema, keyword));
  }
  trail_.pop_back();
  return so_far;
}

void AlternativeReader::restrict_by(const Json& part, Alternative& shape) {
  if (!work_.spend(part.size() + at(part, "type").size())) return;
  shape.kinds &= declared_kinds(part);
  if (part.contains("const")) keep_only(work_.distinct({&at(part, "const")}), shape);
  if (!at(part, "enum").is_array()) return;
  Schemas listed;
  for (const Json& value : list_at(part, "enum")) listed.push_back(&value);
  keep_only(work_.distinct(listed), shape);
}

std::vector<Alternative> AlternativeReader::read(const Schemas& schemas) {
  Alternatives alternatives(1);
  for (const Json* schema : schemas) alternatives = expand(std::move(alternatives), *schema);
  std::vector<Alternative> shapes;
  for (Schemas& parts : alternatives) {
    Alternative shape{.parts = std::move(parts)};
    for (const Json* part : shape.parts) restrict_by(*part, shape);
    if (shape.values) {
      std::erase_if(*shape.values, [&](const auto& value) { return (kind_of(*value.second) & shape.kinds) == 0; });
      shape.kinds = 0;
      for (const auto& [key, value] : *shape.values) shape.kinds |= kind_of(*value);
    }
    if (shape.kinds != 0) shapes.push_back(std::move(shape));
  }
  return shapes;
}

}  // namespace smoke::schema
