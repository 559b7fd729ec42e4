#include "tools.hpp"

namespace smoke::safe_tools {

TEST_CASE("clauses about a read, its result or its arguments are understood") {
  const std::string description = GENERATE(
      "Get the boats that are moored. Results are sorted by length.", "[Beta] Harbour: list the boats (newest first).",
      "Get the boats.\n\nArgs:\n  rig (str): the kind of rig\n\nReturns:\n  - name and length",
      "Get the boats. Each entry has a name. Useful for audits.",
      "Get the boats. If no dock is given, returns them all.",
      "Get the boats. Use this when the user asks about the fleet.", "Get a list of boats, including their owners.",
      "Look up the boats.", "Muestra los barcos.", "Zeigt Boote und Stege.", "获取所有船只，包含修改时间。",
      "船の一覧を取得します。");
  CAPTURE(description);
  CHECK(callable(tool("get_boats", description)));
}

// No list has "frob", so only its place shows that it is a verb.
TEST_CASE("a verb that we do not know rules a tool out, wherever it stands") {
  const std::string description =
      GENERATE("Frobs the boats.", "Get the boats. Frobs wrecks.", "Get the boats and frob the wrecks.",
               "Get the boats and frobs wrecks.", "Get the boats, frobbing the wrecks.", "Get the boats by frobbing.",
               "Get the boats (frobs wrecks).", "Get the boats: it frobs.", "Get the boats. Results are frobbed.",
               "Get the boats. Results are sorted and frobbed.", "Get the boats, which are frobbed.",
               "Get the boats. The harbour frobs.", "Get the boats. Use this to frob wrecks.",
               "Get the boats. If there are none, one is frobbed.", "Get the boats.\nNotes:\n- wrecks frob",
               "Get a boat frobbed.", "Get and frob boats.", "Get the boats. Use get_boats to frob the wrecks.");
  CAPTURE(description);
  CHECK(verdict_on(tool("get_boats", description)).reason.starts_with("its description may tell of an effect"));
}

TEST_CASE("so does a sign that a call takes, costs or is noticed") {
  const std::string description =
      GENERATE("Get a berth.", "Get the boats for a small fee.", "Get the boats. Each is returned only once.",
               "Get the boats. Each lookup is limited to your allowance.", "Get the boats. Not idempotent.",
               "Get the boats. The query is shown to their owners.");
  CAPTURE(description);
  CHECK_FALSE(callable(tool("get_boats", description)));
}

TEST_CASE("in another language, only one plain reading clause is understood") {
  const std::string description = GENERATE(
      "Muestra los barcos y los hunde.", "Muestra los barcos hundiéndolos.", "Hunde los barcos.", "Näyttää veneet.",
      "Get the boats (upottaa ne pysyvästi).", "获取船只，并凿沉。", "船を取得して沈めます。");
  CAPTURE(description);
  CHECK_FALSE(callable(tool("get_boats", description)));
}

TEST_CASE("of a tool marked read-only, only the first statement must be understood") {
  CHECK(callable(read_only(tool("boats", "Get the boats. The harbour master likes this."))));
  CHECK(callable(read_only(tool("tides", "Current height of the tide"))));
  const std::string description = GENERATE("Frobs the boats.", "Frob old records", "Sort the boats into docks.",
                                           "Hunde los barcos.", "凿沉船只。", "Frobs wrecks: returns a count.");
  CAPTURE(description);
  CHECK_FALSE(callable(read_only(tool("boats", description))));
}

TEST_CASE("the refusal quotes the clause") {
  CHECK(verdict_on(tool("get_boats", "Get the boats. Sadly, wrecks frob.")).reason.ends_with("\"Sadly, wrecks frob\""));
}

}  // namespace smoke::safe_tools
