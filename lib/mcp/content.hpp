// The content of a tool result, a resource or a prompt: how to read it, and how to describe it without showing it.
#pragma once

#include "base/json.hpp"

namespace smoke::mcp {

bool returns_content(std::string_view method);

/// All the text in such a result. A block that is not text is named, as in "[image]".
std::string content_text(const Json& result);
/// The same, without falling back on its structuredContent.
std::string text_of_blocks(const Json& result);
/// A result's structuredContent, else its first text: as JSON if it is that, and otherwise as a string.
Json data_of(const Json& result);

/// Whether a key looks like a field's name, such as "orderId", and not like data, such as an address or a date.
bool is_field_name(std::string_view key);
/// {"alice": {"age": 7}, "bob": {"age": 9}} is a list in all but form, so its keys are data.
bool is_keyed_by_data(const Json& object);
/// The types and the size of a value, with none of its data: "[{from: string, subject: string}] × 12, 3.4 KB".
std::string shape_of(const Json& data);
/// A JSON-RPC reply with the same structure and types, and with every text and number of the content blanked.
Json without_content(const Json& reply);

}  // namespace smoke::mcp
