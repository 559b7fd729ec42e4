#include "mcp/privacy.hpp"

#include "base/result.hpp"

namespace smoke::mcp {
namespace {

std::string in_quotes(std::string_view text) { return fmt::format("\"{}\"", excerpt(trim(text))); }

bool holds_any(const Json& value, const Texts& parts) {
  if (value.is_structured())
    return std::ranges::any_of(value, [&](const Json& item) { return holds_any(item, parts); });
  return std::ranges::any_of(parts, [&](const std::string& part) { return contains(as_text(value), part); });
}

}  // namespace

std::string withheld(size_t bytes) { return fmt::format("[{} withheld]", count_of(bytes, "byte")); }

Json Privacy::shown_arguments(Json arguments) const {
  for (Json& value : arguments) {
    if (withholds_arguments() && holds_any(value, identifiers)) value = withheld(as_text(value).size());
  }
  return arguments;
}

std::string Privacy::quote(std::string_view text) const {
  return withholding() ? withheld(text.size()) : in_quotes(text);
}

std::string Privacy::quote_error(std::string_view text) const {
  return withholding_errors() ? withheld(text.size()) : in_quotes(text);
}

std::string Privacy::describe(const Json& data) const {
  if (preview == Preview::none) return withheld(as_text(data).size());
  return keeps_text() ? excerpt(dump(data)) : shape_of(data);
}

std::string Privacy::preview_of(const Json& result) const {
  if (preview == Preview::none) return withheld(dump(result).size());
  const Json data = data_of(result);
  if (data.is_null()) return keeps_text() ? excerpt(content_text(result)) : shape_of(text_of_blocks(result));
  return keeps_text() ? excerpt(data.is_string() ? content_text(result) : dump(data)) : shape_of(data);
}

}  // namespace smoke::mcp
