#include "platform/parallel.hpp"

#include <atomic>
#include <mutex>

#include "platform/system.hpp"

namespace smoke {

void in_parallel(size_t count, size_t threads, const std::function<void(size_t)>& work) {
  std::atomic<size_t> next = 0;
  std::once_flag first;
  std::exception_ptr thrown;
  const auto worker = [&] {
    for (size_t index = 0; (index = next++) < count;) {
      try {
        work(index);
      } catch (...) {
        std::call_once(first, [&] { thrown = std::current_exception(); });
      }
    }
  };
  run_on_threads(std::min(count, threads), worker);
  if (thrown) std::rethrow_exception(thrown);
}

void Gate::lock() {
  std::unique_lock lock(mutex_);
  freed_.wait(lock, [&] { return free_ > 0; });
  --free_;
}

void Gate::unlock() {
  const std::scoped_lock lock(mutex_);
  ++free_;
  freed_.notify_one();
}

}  // namespace smoke
