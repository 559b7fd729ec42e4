#include "config/addresses.hpp"

#include "base/credentials.hpp"
#include "base/regex.hpp"
#include "base/shell.hpp"
#include "config/endpoints.hpp"

namespace smoke::config {
namespace {

std::string without(std::string text, Texts parts) {
  std::erase(parts, "");
  std::ranges::stable_sort(parts, std::greater(), [](const std::string& part) { return part.size(); });
  for (const std::string& part : parts) text = replace_all(text, part, mask);
  return text;
}

/// Masks by its place whatever is named as a credential, so that its value has no effect on an id.
std::string without_credentials(const std::string& address) {
  static const Regex named(R"((?x) (?| [?&;]([\w.-]++)= | (?<!\S)--([\w-]++)[=\ ] | (?<!\S)(\w++)= ) ([^\s&;\#]++)
                                 | ://[^\s/:@]*+: (?<password>[^\s/@]++) @)");
  std::string text;
  size_t copied = 0;
  for (const auto& match : named.find_all(address)) {
    const std::string_view value = declares_credential(match[1]) ? match[2] : match[3];
    if (value.empty() || value.starts_with('$') || value.starts_with("{{")) continue;
    text.append(address, copied, offset_of(value, address) - copied).append(mask);
    copied = offset_of(value, address) + value.size();
  }
  return text.append(address, copied);
}

/// A masked part that is no known credential may be all that tells two servers apart, as a tenant's id does. A few
/// bits of it are enough for that, and too few to confirm a guess at it.
ServerIdentity identity_from(std::string address, const std::string& masked, const std::string& nearly_whole) {
  const std::string id = id_for(masked);
  return {.id = id, .address = std::move(address), .address_id = id + id_for(nearly_whole).substr(0, 3)};
}

}  // namespace

ServerIdentity identity_of_url(const std::string& url) {
  // A long part cannot be found by trying values against the id. A short one can, and JSON may hold a short one.
  static const Regex guessable(R"(^(?:.{0,19}$|\{|%7[Bb]|e[wy][AJIo0]))");
  const std::string unnamed = without_credentials(url);
  const Texts secrets = secrets_in_url(unnamed);
  Texts parts = opaque_parts(trim(unnamed));
  std::erase_if(parts, [](const std::string& part) { return !guessable.matches(part); });
  append(parts, secrets);
  return identity_from(url, without(unnamed, std::move(parts)), without(unnamed, secrets));
}

/// Leaves out what may differ from run to run: secrets, the current folder and temporary ones.
ServerIdentity identity_of_command(const Texts& argv, const Variables& variables) {
  static const Regex temporary(R"((?<![\w.])(?:/[^/\s]++)*?/_?te?mp/(?![^/\s]*\.[a-z]{2,4}(?!\S))[^/\s]++)");
  std::error_code ignored;
  const std::string here = std::filesystem::current_path(ignored).generic_string() + "/";
  const Path temporary_folder = variables.value_of(on_windows ? "TEMP" : "TMPDIR");
  const auto stable = [&](std::string line) {
    if (on_windows) line = replace_all(line, "\\", "/");
    line = replace_all(line, here, "");
    if (temporary_folder.is_absolute()) line = replace_all(line, (temporary_folder / "").generic_string(), "/tmp/");
    return temporary.replace(line, "/tmp");
  };
  Texts unnamed = argv;
  for (size_t index = 0; index < argv.size(); ++index) {
    const bool follows_flag = index > 0 && argv[index - 1].starts_with('-') && !contains(argv[index - 1], "=");
    unnamed[index] = follows_flag && declares_credential(argv[index - 1]) && !argv[index].starts_with("--")
                         ? std::string(mask)
                         : without_credentials(argv[index]);
  }
  const std::string line = join(unnamed, " ");
  return identity_from(shell_join(argv), stable(without(line, hidden_parts(unnamed))),
                       stable(without(line, secrets_in_arguments(unnamed))));
}

}  // namespace smoke::config
