// Finds Chrome, Chromium or Edge, and joins its DevTools pipe to a child's input and output.
#pragma once

#include "platform/process.hpp"

namespace smoke {

/// The program that CHROME_PATH names, else one in the usual places.
Result<Path> find_chrome();

/// Each system's: the names on the PATH, and the whole paths, that such a browser has.
Texts usual_chromes();
/// Each system's: a command whose input and output are the browser's pipe. The browser gets `folder` as its home, and
/// none of our variables that it can do without.
Command piped_chrome(Texts argv, const Path& folder);

}  // namespace smoke
