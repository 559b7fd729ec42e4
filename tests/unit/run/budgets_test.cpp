#include "run/budgets.hpp"

#include <atomic>
#include <future>
#include <latch>

#include "support/test.hpp"

namespace smoke {
namespace {

constexpr size_t mebibyte = size_t{1} << 20U;

TEST_CASE("each limit bounds the jobs and the processes, down to one") {
  CHECK(Budgets({.open_files = 1024}).jobs == 100);
  CHECK(Budgets({.tasks = 128}).jobs == 32);
  CHECK(Budgets({.address_space = 768 * mebibyte}).jobs == 24);
  CHECK(Budgets({.tasks = 128}).processes == 2);
  CHECK(Budgets({.memory = 1024 * mebibyte}).processes == 4);
  const Budgets least({.open_files = 8, .tasks = 2, .address_space = 1, .memory = 1});
  CHECK((least.jobs == 1 && least.processes == 1));
}

TEST_CASE("claims that together pass the budget all get through") {
  Memory memory(4 * mebibyte);
  const std::string part(mebibyte / 4, 'x');
  std::atomic<int> done = 0;
  in_parallel(16, 16, [&](size_t) {
    Memory::Claim claim(memory, {});
    for (int parts = 0; parts < 8; ++parts) claim.take(part);
    ++done;
  });
  CHECK(done == 16);
}

TEST_CASE("a claim waits for a larger one, off the clock, and a small one does not") {
  Memory memory(mebibyte);
  auto larger = std::make_unique<Memory::Claim>(memory, std::stop_token());
  larger->take(std::string(2 * mebibyte, 'x'));
  Memory::Claim(memory, {}).take("{}");

  std::latch warned(1);  // so that it can give up whatever the larger one may be waiting for
  auto halted = std::async(std::launch::async, [&] {
    Memory::Claim(memory, {}).take(std::string(mebibyte, 'x'), [&] { warned.count_down(); });
    return WallClock::now() - Clock::now();
  });
  warned.wait();
  CHECK(halted.wait_for(50ms) == std::future_status::timeout);
  larger.reset();
  CHECK(halted.get() > 0ms);
}

}  // namespace
}  // namespace smoke
