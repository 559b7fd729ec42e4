// The part of a baseline that came with format 2: resources, templates, prompts and the shapes of results.
#pragma once

#include "base/finding.hpp"
#include "base/secrets.hpp"
#include "probe/inventory.hpp"

namespace smoke::drift {

/// These three take a server's entry in the file.
void write_inventory(const Inventory& inventory, Json& entry);
bool has_sound_inventory(const Json& entry);
Inventory read_inventory(const Json& entry);

/// `fresh`, masked, with what `saved` knows of the lists and the results that this run did not ask for.
Inventory updated_inventory(const Inventory& saved, const Inventory& fresh, const Secrets& secrets);

/// A kind that either side has not listed is not compared. Nor are the tools' own definitions.
Findings compare_inventories(const Inventory& before, const Inventory& now);

/// Adds one finding for all the items, such as "2 tools removed since the baseline: a, b.", if there are any.
void add_finding(Findings& all, const Code& kind, const Texts& items, std::string_view noun, std::string_view what);

}  // namespace smoke::drift
