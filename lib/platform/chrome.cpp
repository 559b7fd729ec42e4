#include "platform/chrome.hpp"

#include "base/codes.hpp"
#include "platform/programs.hpp"

namespace smoke {

Result<Path> find_chrome() {
  const auto find = [](const std::string& name) {
    return Path(name).has_parent_path() ? runnable(absolute(Path(name))) : find_program(name, environment("PATH"));
  };
  if (const std::string chosen = environment("CHROME_PATH"); !chosen.empty()) {
    if (const auto program = find(chosen)) return *program;
    return cannot_run("CHROME_PATH is {}, which is not a program.\nSet it to Chrome, Chromium or Edge, or unset it.",
                      chosen);
  }
  for (const std::string& name : usual_chromes()) {
    if (const auto program = find(name)) return *program;
  }
  return cannot_run(
      "--render needs Chrome, Chromium or Edge, and found none.\n"
      "Install one (on Debian: apt-get install chromium), or set CHROME_PATH to its program.");
}

}  // namespace smoke
