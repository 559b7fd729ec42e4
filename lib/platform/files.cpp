#include "platform/files.hpp"

#include "base/codes.hpp"
#include "base/host.hpp"
#include "base/regex.hpp"
#include "platform/file_calls.hpp"

namespace smoke {
namespace {

auto cannot_write(const Path& path) {
  const std::string reason = last_error().message();
  return fail(code::file_unwritable("Cannot write {}: {}.", path.string(), reason));
}

bool write_all(const Handle& file, std::string_view content) {
  while (!content.empty()) {
    const ptrdiff_t written = write_some(file, content);
    if (written < 0) return false;
    content.remove_prefix(static_cast<size_t>(written));
  }
  return true;
}

}  // namespace

bool is_shortage(std::error_code error) {
  using enum std::errc;
  return std::ranges::any_of(std::array{too_many_files_open, too_many_files_open_in_system, no_buffer_space,
                                        not_enough_memory, resource_unavailable_try_again},
                             [&](std::errc kind) { return error == kind; });
}

std::optional<Path> home_folder() {
  const Path home = environment(home_variable);
  return home.is_absolute() ? std::optional(home) : std::nullopt;
}

Result<std::string_view> text_in(std::string_view bytes, const Path& path) {
  static const Regex zero_byte(R"(\x00)", Regex::Mode::unicode);  // gives no answer on invalid UTF-8
  if (zero_byte.test(bytes).value_or(true)) {
    return fail(code::file_malformed("{} is not UTF-8 text.", path.string())
                    .with_hint("Windows PowerShell's > writes UTF-16, and some editors write Windows-1252. Save it as "
                               "UTF-8; in PowerShell: (Get-Content FILE) | Set-Content -Encoding utf8 FILE"));
  }
  return bytes.substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

Result<std::string> read_text(const Path& path, size_t most_mebibytes) {
  const std::string bytes = TRY(read_bytes(path, most_mebibytes));
  return std::string(TRY(text_in(bytes, path)));
}

Finding syntax_error(const Path& path, const JsonError& error) {
  if (error.kind != JsonError::Kind::syntax) return code::file_malformed("{} is {}.", path.string(), error.reason);
  return code::file_malformed("{}:{}:{}: {}.", path.string(), error.line, error.column, error.reason);
}

Finding with_likely_cause(const Finding& error, std::string_view text, const Path& path) {
  static const Regex fence(R"(^\s*+```)");
  static const Regex pasted(R"((?m)^[ \t]*+\xC2\xA0|[:=,] ?(?:\xC2\xA0|“|‘)|\xC2\xA0[:=]|^[ \t]*+“)");
  static const Regex windows_path(R"(\x22[A-Za-z]:\\[^\\])");
  static const Regex tab(R"((?m)^ *+\t)");
  if (!error.is(code::file_malformed)) return error;
  if (fence.test(text) == true) return error.with_hint("Remove the ``` lines that were copied with it.");
  if (pasted.test(text) == true)
    return error.with_hint("It has no-break spaces or curly quotes, as text copied from a page does. Type them again.");
  if (windows_path.test(text) == true)
    return error.with_hint(
        R"(Write each backslash of a Windows path twice, as in "C:\\tools", or use forward slashes.)");
  if (contains(text, "\r") && !contains(text, "\n"))
    return error.with_hint("Its lines end in a carriage return alone. Save it with LF or CRLF line endings.");
  if (lower(path.extension().string()).starts_with(".y") && tab.test(text) == true)
    return error.with_hint("YAML is indented with spaces, not tabs.");
  return error;
}

Result<RelaxedJson> read_json(const Path& path) {
  const std::string text = TRY(read_text(path));
  if (trim(text).empty()) return fail(code::file_malformed("{} is empty.", path.string()));
  auto parsed = parse_relaxed_json(text);
  if (!parsed) return fail(with_likely_cause(syntax_error(path, parsed.error()), text, path));
  return std::move(*parsed);
}

Result<void> write_atomically(const Path& path, std::string_view content) {
  std::error_code missing;
  const Path real = std::filesystem::canonical(path, missing);
  TRY(LockedFile::create(missing ? path : real, content));
  return {};
}

Result<std::string> read_bytes(const Path& path, size_t most_mebibytes) {
  const Handle file = open_file(path, OpenMode::read);
  std::string text;
  std::array<char, 16384> chunk{};
  for (ptrdiff_t size = 0; !file || (size = read_some(file, chunk)) != 0;) {
    if (!file || size < 0) {
      const std::string reason = last_error().message();
      return fail(code::file_unreadable("Cannot read {}: {}.", path.string(), reason));
    }
    text.append(chunk.data(), static_cast<size_t>(size));
    if (text.size() > most_mebibytes << 20U) {
      return fail(code::file_unreadable("{} is over the limit of {} MiB.", path.string(), most_mebibytes));
    }
  }
  return text;
}

Result<void> make_folders(const Path& folder) {
  if (!folder.has_relative_path() || file_exists(folder)) return {};
  TRY(make_folders(folder.parent_path()));
  if (!make_folder(folder) && last_error() != std::errc::file_exists) return cannot_write(folder);
  return {};
}

Result<bool> write_new(const Path& path, std::string_view content) {
  const Handle file = open_file(path, OpenMode::create);
  if (!file && last_error() == std::errc::file_exists) return false;
  if (file && write_all(file, content)) return true;
  auto error = cannot_write(path);
  if (file) remove_file(path);
  return error;
}

Result<void> write_through(const Path& path, std::string_view content, WriteMode mode) {
  TRY(make_folders(path.parent_path()));
  const Handle file = open_file(path, mode == WriteMode::append ? OpenMode::append : OpenMode::replace);
  if (!file || !write_all(file, content)) return cannot_write(path);
  return {};
}

Result<LockedFile> LockedFile::acquire(const Path& path, Millis patience, const std::stop_token& stop) {
  TRY(make_folders(path.parent_path()));
  for (const Deadline deadline = after(patience); !passed(deadline); pause(10ms, stop)) {
    Handle file = open_file(path, OpenMode::update_or_create);
    if (!file) return cannot_write(path);
    if (try_lock(file)) return LockedFile(path, std::move(file));
    if (stop.stop_requested()) return fail(interruption());
  }
  return fail(code::file_unwritable("Another process has held {} for {}.", path.string(), describe(patience)));
}

Result<LockedFile> LockedFile::create(const Path& path, std::string_view content) {
  TRY(make_folders(path.parent_path()));
  const Path draft = fmt::format("{}.{}.tmp", path.string(), unique_name());
  Handle file = open_file(draft, OpenMode::create);
  if (file && try_lock(file) && write_all(file, content) && move_into_place(file, draft, path)) {
    return LockedFile(path, std::move(file));
  }
  auto error = cannot_write(path);
  remove_file(draft);
  return error;
}

std::optional<LockedFile> LockedFile::claim(const Path& path) {
  Handle file = open_file(path, OpenMode::update);
  if (!file || !try_lock(file)) return std::nullopt;
  return LockedFile(path, std::move(file));
}

Result<void> LockedFile::overwrite(std::string content) const {
  content.resize(std::max(content.size(), TRY(read_bytes(path_, 1)).size()), ' ');
  const Handle file = open_file(path_, OpenMode::update);
  if (!file || !write_all(file, content)) return cannot_write(path_);
  return {};
}

TemporaryFolder::TemporaryFolder()
    : path_(absolute(std::filesystem::temp_directory_path()) / ("mcp-smoke-" + unique_name())) {}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace smoke
