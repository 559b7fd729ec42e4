#include "schema/table.hpp"

#include <fmt/format.h>

#include "schema/validate.hpp"

namespace smoke::schema {

Json load_table(std::string_view text, std::string_view schema_text) {
  auto table = parse_relaxed_json(text);
  if (!table) throw std::logic_error("A built-in table is not JSON: " + table.error().reason);
  const Validation verdict = validate(parse_json(schema_text).value(), table->value);
  if (verdict.outcome != Validity::valid)
    throw std::logic_error(fmt::format("A built-in table has a mistake at {}: {}", verdict.pointer, verdict.reason));
  return std::move(table->value);
}

}  // namespace smoke::schema
