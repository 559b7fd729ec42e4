#include "schema/document.hpp"

#include <charconv>
#include <filesystem>
#include <unordered_set>

#include "base/encoding.hpp"
#include "base/regex.hpp"
#include "base/text.hpp"
#include "schema/walk.hpp"

namespace smoke::schema {
namespace {

/// Every relative `$id` copies its base, so a long one would multiply.
constexpr size_t max_uri_length = 512;

std::optional<Draft> declared_dialect(const Json& schema, std::optional<Draft> otherwise) {
  static const Regex known(R"(^https?://json-schema\.org/(draft-07|draft/2020-12)/schema#?$)");
  if (at(schema, "$schema").is_null()) return otherwise;
  const std::string uri = text_at(schema, "$schema");
  if (!known.matches(uri)) return std::nullopt;
  return contains(uri, "draft-07") ? Draft::draft7 : Draft::draft2020;
}

/// A URI, split at its "#".
struct Reference {
  std::string address;
  std::string fragment;
};

Reference split_reference(const std::string& uri) {
  const size_t hash = uri.find('#');
  return {uri.substr(0, hash), hash == std::string::npos ? "" : uri.substr(hash + 1)};
}

/// RFC 3986, section 5.2, for the forms that identifiers take.
std::string resolve_address(const std::string& base, const std::string& address) {
  static const Regex origin_of(R"(^([A-Za-z][A-Za-z0-9+.-]*:)(?://[^/]*)?)");
  if (address.empty()) return base;
  if (origin_of.matches(address)) return address;
  const auto origin = origin_of.find(base).value_or(Regex::Match(2));
  if (address.starts_with("//")) return std::string(origin[1]) + address;
  const auto folder = std::filesystem::path(base.substr(origin[0].size())).parent_path();
  return std::string(origin[0]) + ("/" / folder / address).lexically_normal().generic_string();
}

const Json* item_at(const Json& array, const std::string& digits) {
  size_t position = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), position);
  return std::to_string(position) == digits && position < array.size() ? &array[position] : nullptr;
}

}  // namespace

const Json* follow_pointer(const Json& root, std::string_view fragment, MemberIndex& members) {
  const std::string pointer = percent_decode(fragment);
  if (!pointer.empty() && !pointer.starts_with('/')) return nullptr;
  const Json* found = &root;
  for (size_t slash = 0, next = 0; found != nullptr && slash < pointer.size(); slash = next) {
    next = pointer.find('/', slash + 1);
    const std::string key = replace_all(replace_all(pointer.substr(slash + 1, next - slash - 1), "~1", "/"), "~0", "~");
    found = found->is_array() ? item_at(*found, key) : members.find(*found, key);
  }
  return found;
}

std::optional<Draft> dialect_of(const Json& schema) { return declared_dialect(schema, Draft::draft2020); }

Document::Document(const Json& root, std::optional<Draft> forced)
    : dialect_(forced ? forced : dialect_of(root)), forced_(forced.has_value()), root_(root) {
  only_base_ = add_name("", root);
  index(root, only_base_);
}

std::vector<Subschema> Document::subschemas() {
  std::vector<Subschema> found;
  std::unordered_set<const Json*> seen;
  std::vector<const Json*> definitions;
  bool used = true;
  const auto add = [&](const Json* schema) {
    if (schema != nullptr && schema->is_object() && seen.insert(schema).second)
      found.push_back({schema, nullptr, used});
  };
  add(&root_);
  for (size_t next = 0; next < found.size(); ++next) {
    const Json& schema = *found[next].schema;
    for_each_child(schema, [&](const ChildSchema& child) {
      const bool is_definition = one_of(child.keyword, {"$defs", "definitions", "contentSchema"});
      is_definition ? definitions.push_back(&child.value) : add(&child.value);
    });
    if (at(schema, "$ref").is_string()) add(found[next].target = look_up(schema));
    if (next + 1 < found.size()) continue;
    used = false;  // all that the root leads to has been found
    std::ranges::for_each(std::exchange(definitions, {}), add);
  }
  return found;
}

void Document::index(const Json& schema, const std::string* base) {
  if (!schema.is_object()) return;
  if (!forced_ && declared_dialect(schema, dialect_) != dialect_) dialect_.reset();
  const bool refers = schema.contains("$ref");
  const bool siblings_count = !refers || dialect_ != Draft::draft7;
  if (base != nullptr && siblings_count) base = identify(schema, base);
  if (base != only_base_) only_base_ = &schema == &root_ ? base : nullptr;
  if (refers) bases_[&schema] = base;
  for_each_child(schema, [&](const ChildSchema& child) { index(child.value, base); });
}

/// Records the names that `schema` gives itself, and returns its base URI.
const std::string* Document::identify(const Json& schema, const std::string* base) {
  const Reference id = split_reference(text_at(schema, "$id"));
  if (const std::string uri = id.address.empty() ? *base : resolve_address(*base, id.address); uri != *base) {
    if (uri.size() > max_uri_length) return nullptr;
    base = add_name(uri, schema);
  }
  const auto add_anchor = [&](const std::string& anchor) {
    if (!anchor.empty()) add_name(*base + "#" + anchor, schema);
  };
  if (dialect_ == Draft::draft7) {
    add_anchor(id.fragment);
  } else {
    add_anchor(text_at(schema, "$anchor"));
    add_anchor(text_at(schema, "$dynamicAnchor"));
  }
  return base;
}

const std::string* Document::add_name(const std::string& uri, const Json& schema) {
  const auto entry = named_.try_emplace(uri, &schema).first;
  if (entry->second != &schema) entry->second = nullptr;
  return &entry->first;
}

const Json* Document::look_up(const Json& schema) {
  // A pointer can lead under a keyword that `index` does not know, such as OpenAPI's "components".
  const std::string* base = bases_.contains(&schema) ? bases_.at(&schema) : only_base_;
  if (base == nullptr) return nullptr;
  const auto [address, fragment] = split_reference(text_at(schema, "$ref"));
  const bool is_anchor = !fragment.empty() && !percent_decode(fragment).starts_with('/');
  const auto named = named_.find(resolve_address(*base, address) + (is_anchor ? "#" + fragment : ""));
  if (named == named_.end() || named->second == nullptr) return nullptr;
  return is_anchor ? named->second : follow_pointer(*named->second, fragment, members_);
}

}  // namespace smoke::schema
