#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace smoke {

/// Calls `work(0)` to `work(count - 1)`, started in that order, on up to `threads` threads. Rethrows the first
/// exception once all have ended.
void in_parallel(size_t count, size_t threads, const std::function<void(size_t)>& work);

/// A lock that up to `places` threads can hold at once.
class Gate {
 public:
  explicit Gate(size_t places) : free_(places) {}
  void lock();
  void unlock();

 private:
  std::mutex mutex_;
  std::condition_variable freed_;
  size_t free_;
};

}  // namespace smoke
