#include <unistd.h>

#include "platform/chrome.hpp"

namespace smoke {

Texts usual_chromes() {
  return {"google-chrome",
          "google-chrome-stable",
          "chromium",
          "chromium-browser",
          "microsoft-edge",
          "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
          "/Applications/Chromium.app/Contents/MacOS/Chromium",
          "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge"};
}

Command piped_chrome(Texts argv, const Path& folder) {
  // The browser reads descriptor 3 and writes to 4. The shell only moves them there: it parses none of the arguments.
  Command command{.argv = {"/bin/sh", "-c", R"(exec "$@" 3<&0 4>&1 </dev/null >&2)", "sh"}, .folder = folder};
  if (geteuid() == 0) argv.emplace_back("--no-sandbox");  // as root it does not start otherwise
  append(command.argv, argv);
  // TMPDIR is relative because the browser puts a socket there, whose whole path may have only about 100 bytes.
  command.environment = {{"HOME", folder.string()}, {"TMPDIR", "."}, {"PATH", environment("PATH")}};
  for (const char* name : {"LD_LIBRARY_PATH", "FONTCONFIG_FILE", "FONTCONFIG_PATH", "CHROME_DEVEL_SANDBOX"}) {
    if (!environment(name).empty()) command.environment[name] = environment(name);
  }
  return command;
}

}  // namespace smoke
