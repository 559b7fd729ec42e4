// What a server offers and what each offer gives, as far as a baseline may hold it: names and types, never values.
#pragma once

#include <array>
#include <map>
#include <set>

#include "base/json.hpp"
#include "base/text.hpp"

namespace smoke {

/// The things that a server can list.
enum class OfferKind { tool, resource, resource_template, prompt };
inline constexpr std::array<std::string_view, 4> offer_nouns{"tool", "resource", "template", "prompt"};

/// One tool, resource, template or prompt.
struct Offer {
  Texts required;       ///< the arguments that a prompt must be given
  Json result;          ///< the shape of its first result that passed, or null
  bool failed = false;  ///< in this run, so another finding tells of it
};
/// By name, URI or URI template.
using Offers = std::map<std::string, Offer>;

/// The offers of one server.
struct Inventory {
  std::map<OfferKind, Offers> listed;  ///< a kind is absent if its list is not known
  std::set<OfferKind> tried_all;       ///< the kinds of which the run tried every safe one
};

/// The types in a result's data, such as [{"sku": "string", "note?": "string"}]. A list holds the shape of its items,
/// and "?" marks a field that only some of them have. An object whose keys are data has the one key "*".
Json shape_of_result(const Json& result);

/// Stands in a shape for values of more than one type.
inline constexpr std::string_view mixed_types = "mixed";

/// What a shape has for a field, whether or not it is optional; null if it has no such field.
const Json& field_of(const Json& shape, std::string_view key);

}  // namespace smoke
