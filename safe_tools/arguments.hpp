// Makes up the least that a tool's schema asks for.
#pragma once

#include "safe_tools/identifiers.hpp"
#include "safe_tools/refusal.hpp"
#include "safe_tools/tool.hpp"

namespace smoke::safe_tools {

/// How far we had to go to fill the parameters, least first. A page size does not count.
enum class Effort { none, offered_values, invented_values };

/// The arguments of one call, and how they were come by.
struct Arguments {
  Json values = Json::object();
  Effort effort = Effort::none;
  Texts taken;                 ///< the values that came from the server's own answers
  bool lacks_subject = false;  ///< the first parameter is optional and was left out, though the tool may need it
};

/// Arguments that the schema does not refuse, or why there are none. Never invents an identifier, path or address.
tl::expected<Arguments, Refusal> make_up_arguments(const Tool& tool, const Identifiers* known = nullptr);

/// Whether the tool's schema takes these arguments.
Clearance check_arguments(const Tool& tool, const Json& arguments);

/// The required parameters, with made-up values where there are any and "<name>" elsewhere.
Json argument_template(const Tool& tool);

}  // namespace smoke::safe_tools
