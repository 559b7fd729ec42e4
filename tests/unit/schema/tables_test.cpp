#include <fstream>

#include "base/table.hpp"
#include "schema/validate.hpp"
#include "support/test.hpp"

namespace smoke::schema {
namespace {

namespace fs = std::filesystem;

Json table_in(const fs::path& file) {
  std::stringstream text;
  text << std::ifstream(fs::path(SMOKE_SOURCE) / file).rdbuf();
  return load_table(text.str());
}

TEST_CASE("each table of rules fits the schema beside it") {
  size_t tables = 0;
  for (const auto* folder : {"lib", "safe_tools"}) {
    for (const fs::path& file : fs::recursive_directory_iterator(fs::path(SMOKE_SOURCE) / folder)) {
      if (file.extension() != ".jsonc") continue;
      const std::string name = file.stem() == "metaschema" ? "messages" : file.stem().string();  // they have one form
      const Validation found = validate(table_in(file.parent_path() / (name + ".schema.json")), table_in(file));
      CAPTURE(file, found.pointer, found.reason);
      CHECK(found.outcome == Validity::valid);
      ++tables;
    }
  }
  CHECK(tables >= 8);
}

TEST_CASE("a table's schema refuses a misspelling") {
  const auto [schema, mistake] = GENERATE(table<std::string, std::string>({
      {"lib/wire/messages", R"({"properties": {"id": {"takenby": {"python": true}}}})"},
      {"lib/wire/messages", R"({"items": {"breaks": "ts1 pyhton"}})"},
      {"lib/wire/messages", R"({"only": "statless"})"},
      {"safe_tools/words", R"({"foreign": {}, "unspaced": {}, "samples": {}, "reads": ["get List"]})"},
      {"lib/clients/rules",
       R"({"sources": {}, "traits": [{"code": "", "what": "", "rules": [{"source": "", "unaskd": "note"}]}]})"},
      {"lib/clients/rules",
       R"({"sources": {}, "traits": [{"code": "", "what": "", "when": {"name": {"equals": 1}}, "rules": [{"source": ""}]}]})"},
      {"lib/clients/rules",
       R"({"sources": {}, "traits": [{"code": "", "what": "", "when": {"name": {"kind": ["list"]}}, "rules": [{"source": ""}]}]})"},
  }));
  CAPTURE(mistake);
  CHECK(validate(table_in(schema + ".schema.json"), load_table(mistake)).outcome == Validity::invalid);
}

}  // namespace
}  // namespace smoke::schema
