// Temporary folders that must go even when the program ends in a hurry.
#pragma once

#include <list>
#include <mutex>

#include "platform/files.hpp"

namespace smoke {

/// The folders that a run's children work in. They last until the run ends. Any thread may use it.
class Scratch {
 public:
  Result<Path> new_folder() {
    const std::scoped_lock lock(mutex_);
    const Path& folder = folders_.emplace_back().path();
    TRY(make_folders(folder));
    return folder;
  }

  /// For a second Ctrl-C, after which no destructor runs.
  void remove_all() {
    const std::scoped_lock lock(mutex_);
    folders_.clear();
  }

 private:
  std::mutex mutex_;
  std::list<TemporaryFolder> folders_;
};

}  // namespace smoke
