// The content of a tool result, a resource or a prompt is the user's data. This says how much of it a report may hold.
#pragma once

#include "base/text.hpp"
#include "mcp/content.hpp"

namespace smoke::mcp {

/// What a report holds of a result that passed.
enum class Preview {
  none,   ///< only its size, and of an error only its message
  shape,  ///< its types and field names; errors are kept whole
  text,   ///< its first 200 characters
};

std::string withheld(size_t bytes);

/// Applies one server's Preview to whatever is about to go into a finding or a transcript.
struct Privacy {
  Preview preview = Preview::shape;
  bool content_requested = false;
  Texts identifiers;  ///< the values in the request in hand that came from an earlier result

  bool keeps_text() const { return preview == Preview::text; }
  /// Whether anything that the server says now may be content that must not be kept.
  bool withholding() const { return !keeps_text() && content_requested; }
  /// Whether even what comes with an error must not be kept.
  bool withholding_errors() const { return preview == Preview::none && content_requested; }
  bool withholds_arguments() const { return !keeps_text() && !identifiers.empty(); }

  /// A request's arguments, with only the size of each that holds an identifier.
  Json shown_arguments(Json arguments) const;
  /// An excerpt of the server's words for a finding, unless they may be content.
  std::string quote(std::string_view text) const;
  /// The same for words that are known to be an error.
  std::string quote_error(std::string_view text) const;
  /// What a report may say of a result's data.
  std::string describe(const Json& data) const;
  /// The same for a whole result.
  std::string preview_of(const Json& result) const;
};

}  // namespace smoke::mcp
