#include "platform/chrome.hpp"

namespace smoke {

Texts usual_chromes() {
  Texts places;
  for (const char* program : {R"(\Google\Chrome\Application\chrome.exe)", R"(\Chromium\Application\chrome.exe)",
                              R"(\Microsoft\Edge\Application\msedge.exe)"}) {
    for (const char* root : {"ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"}) {
      if (!environment(root).empty()) places.push_back(environment(root) + program);
    }
  }
  return places;
}

Command piped_chrome(Texts argv, const Path& folder) {
  Command command{.argv = std::move(argv), .folder = folder, .pipes_flag = "--remote-debugging-io-pipes="};
  command.environment = {{"TEMP", folder.string()}, {"TMP", folder.string()}};
  for (const char* name : {"PATH", "SystemRoot", "SystemDrive", "ProgramFiles", "LOCALAPPDATA", "USERPROFILE"}) {
    if (!environment(name).empty()) command.environment[name] = environment(name);
  }
  return command;
}

}  // namespace smoke
