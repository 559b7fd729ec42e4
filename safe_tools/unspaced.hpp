// Chinese, Japanese and Korean, in which spaces do not mark the words. They are read by parts of the text.
#pragma once

#include <string_view>

namespace smoke::safe_tools {

/// Whether the text has a letter of one of these languages.
bool is_unspaced(std::string_view text);

/// The first word for writing, sending, paying or a secret in the text, or "".
std::string_view unspaced_danger(std::string_view text);

/// Whether the text's first clause has a reading verb where its language puts the verb.
bool unspaced_opening_reads(std::string_view text);

/// Whether every clause of the text does.
bool unspaced_text_reads(std::string_view text);

}  // namespace smoke::safe_tools
