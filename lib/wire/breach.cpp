#include "wire/breach.hpp"

#include <fmt/ranges.h>

#include "base/codes.hpp"

namespace smoke::wire {
namespace {

const Code& kind_of(const Breach& breach, Effect weight) {
  if (weight == Effect::warning && breach.code == code::structured_content_invalid.id)
    return code::structured_content_unportable;
  const std::string& pointer = breach.places.front().pointer;
  if (weight == Effect::warning && (contains(pointer, "/inputSchema") || contains(pointer, "/outputSchema")))
    return code::tool_schema_unportable;
  for (const Code* kind :
       {&code::tool_schema_invalid, &code::structured_content_missing, &code::structured_content_invalid}) {
    if (weight == Effect::failure && kind->id == breach.code) return *kind;
  }
  return kind_for(weight);
}

std::string other_places(const Breach& breach) {
  if (breach.count == 1) return "";
  std::vector<std::string> others;
  for (const auto& [tool, pointer] : std::span(breach.places).subspan(1)) {
    const Place& first = breach.places.front();
    others.push_back(tool == first.tool ? pointer : pointer == first.pointer ? tool : tool + " " + pointer);
  }
  return fmt::format(" Likewise in {}: {}{}.", count_of(breach.count - 1, "more place"), fmt::join(others, ", "),
                     breach.count > breach.places.size() ? ", …" : "");
}

}  // namespace

Finding finding_of(const Breach& breach, const MessageContext& context) {
  const auto& [tool, pointer] = breach.places.front();
  Finding finding = kind_of(breach, weight_of(breach.impact, context))(
      "{}: {} is {}, and {}.{}", tool.empty() ? context.method : tool, pointer.empty() ? "it" : pointer, breach.found,
      breach.due, other_places(breach));
  if (breach.unlisted > 0)
    finding.message += fmt::format(" There is more: {}.", count_of(breach.unlisted, "other fault"));
  if (!breach.hint.empty()) finding.hint = breach.hint;
  return weigh(std::move(finding), breach.impact, context);
}

}  // namespace smoke::wire
