// What has changed in what one server offers, gathered by kind, so that a thousand tools give a few lines.
#pragma once

#include "baseline/file.hpp"

namespace smoke::drift {

Findings compare_definitions(const Json::array_t& before, const Json::array_t& now);

/// Empty if either side has no list of tools.
Findings changes_since(const SavedServer& saved, const Observations& now);

}  // namespace smoke::drift
