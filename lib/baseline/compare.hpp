// What has changed in what one server offers, gathered by kind, so that a thousand tools give a few lines.
#pragma once

#include "baseline/file.hpp"

namespace smoke::drift {

Findings compare_definitions(const Json::array_t& before, const Json::array_t& now);

/// Whether a server listed its tools, or said that it has only resources or prompts.
bool are_tools_known(const Observations& seen);

/// Empty if the tools of either side are not known.
Findings changes_since(const SavedServer& saved, const Observations& now);

}  // namespace smoke::drift
