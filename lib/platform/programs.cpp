#include "platform/programs.hpp"

#include "base/codes.hpp"

namespace smoke {
namespace {

bool has_folder(const std::string& name) { return Path(name).has_parent_path(); }

/// A program that is not found may be a whole command line. A path with a space in it is none.
Finding with_hint_for_line(const Finding& missing, const Command& command) {
  const std::string& name = command.argv.front();
  const std::string first = name.substr(0, name.find(' '));
  const bool is_line = first != name && (!has_folder(first) || file_exists(command.folder / first));
  return is_line ? missing.with_hint("No shell is used, so give the program and each argument separately.") : missing;
}

}  // namespace

std::optional<Path> find_program(const std::string& name, const std::string& search_path) {
  for (const std::string& entry : split(search_path, list_separator)) {
    const Path folder = on_windows ? replace_all(entry, "\"", "") : entry;
    if (auto program = folder.is_absolute() ? runnable(folder / name) : std::nullopt) return program;
  }
  return std::nullopt;
}

Result<Path> program_of(const Command& command) {
  const std::string& name = command.argv.front();
  const auto path = command.environment.find("PATH");
  const std::string search_path = path != command.environment.end() ? path->second : on_windows ? "" : "/usr/bin:/bin";
  const auto program = has_folder(name) ? Path(name) : find_program(name, search_path);
  if (!program) {
    const auto is_relative = [](const std::string& entry) { return Path(entry).is_relative(); };
    const Finding missing = code::command_not_found("The command \"{}\" is not on the PATH ({}).{}", name, search_path,
                                                    std::ranges::any_of(split(search_path, list_separator), is_relative)
                                                        ? " Relative folders are not searched."
                                                        : "");
    return fail(with_hint_for_line(missing, command));
  }
  if (!command.folder.empty() && !file_exists(command.folder))
    return fail(code::command_not_started("The working folder {} does not exist.", command.folder.string()));
  return *program;
}

Finding not_started(const Command& command, const Path& program, std::error_code error) {
  const std::string seen = fmt::format("Cannot start {}: {}.", program.string(), error.message());
  if (error == std::errc::no_such_file_or_directory)
    return with_hint_for_line(code::command_not_found("{}", seen), command);
  if (error == std::errc::executable_format_error) {
    return code::command_not_started("{}", seen)
        .with_hint("The file is for another system or processor, or is a script with no #! line.");
  }
  return (is_shortage(error) ? code::out_of_resources : code::command_not_started)("{}", seen);
}

}  // namespace smoke
