// A cache in front of the C library's malloc, for the program alone. musl's takes one lock for all threads, and maps
// and unmaps pages as blocks come and go: a third of a short run. glibc's takes an eighth of a large one.
//
// Each thread keeps the blocks that it frees. They come from a pool of fixed size, which bounds what threads can hoard;
// mimalloc took 170 MiB for 256 of them.
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <cstring>
#include <new>
#include <utility>

// The C library's own. musl hides these names only from a dynamic link.
extern "C" void* __libc_malloc(size_t size);
extern "C" void* __libc_realloc(void* block, size_t size);
extern "C" void __libc_free(void* block);

namespace {

constexpr size_t slab_bytes = 1024;
constexpr size_t slabs = 49'152;
#ifdef __GLIBC__
constexpr size_t largest = slab_bytes;  // it does well with the larger ones, and shares them among threads
#else
constexpr size_t largest = 128 * slab_bytes;
#endif

/// Sizes go up by 16 to 256, and then double.
constexpr size_t class_of(size_t size) { return size <= 256 ? (size + 15) / 16 : 8 + std::bit_width(size - 1); }
constexpr size_t size_of(size_t size_class) {
  return size_class <= 16 ? size_class * 16 : size_t{1} << (size_class - 8);
}

struct Block {
  Block* next;
};

alignas(16) std::array<std::byte, slabs * slab_bytes> pool;
std::array<uint8_t, slabs> class_of_slab;
std::atomic<size_t> slabs_taken;
thread_local std::array<Block*, class_of(largest) + 1> free_blocks;

/// Past `slabs` for a block of the C library's.
size_t slab_of(const void* block) {
  return (reinterpret_cast<uintptr_t>(block) - reinterpret_cast<uintptr_t>(pool.data())) / slab_bytes;
}

void keep(void* block, size_t size_class) { free_blocks[size_class] = new (block) Block{free_blocks[size_class]}; }

void cut_slabs(size_t size_class) {
  const size_t size = size_of(size_class);
  const size_t count = std::max<size_t>(size / slab_bytes, 1);
  const size_t first = slabs_taken < slabs ? slabs_taken.fetch_add(count) : slabs;
  if (first + count > slabs) return;
  class_of_slab[first] = static_cast<uint8_t>(size_class);
  for (size_t end = size; end <= count * slab_bytes; end += size)
    keep(&pool[(first + count) * slab_bytes - end], size_class);
}

}  // namespace

extern "C" void* malloc(size_t size) {
  if (size > largest) return __libc_malloc(size);
  const size_t size_class = class_of(std::max<size_t>(size, 1));
  Block*& first = free_blocks[size_class];
  if (first == nullptr) cut_slabs(size_class);
  return first != nullptr ? std::exchange(first, first->next) : __libc_malloc(size);
}

extern "C" void free(void* block) {
  if (block == nullptr) return;  // as most of libcurl's are
  slab_of(block) < slabs ? keep(block, class_of_slab[slab_of(block)]) : __libc_free(block);
}

// The C++ library's own would only add calls on the way to these.
void* operator new(size_t size) {
  void* block = malloc(size);
  return block != nullptr ? block : throw std::bad_alloc();
}
void operator delete(void* block) noexcept { free(block); }
void operator delete(void* block, size_t /*size*/) noexcept { free(block); }

extern "C" void* calloc(size_t count, size_t size) {
  void* block = __builtin_mul_overflow(count, size, &size) ? nullptr : malloc(size);
  return block != nullptr ? std::memset(block, 0, size) : nullptr;
}

extern "C" void* realloc(void* block, size_t size) {
  if (block == nullptr) return malloc(size);
  if (slab_of(block) >= slabs) return __libc_realloc(block, size);
  const size_t room = size_of(class_of_slab[slab_of(block)]);
  if (size <= room) return block;
  void* larger = malloc(size);
  if (larger == nullptr) return nullptr;
  std::memcpy(larger, block, room);
  free(block);
  return larger;
}

#ifdef __GLIBC__
/// systemd's name services ask this, inside getaddrinfo.
extern "C" size_t malloc_usable_size(void* block) {
  static const auto own = reinterpret_cast<size_t (*)(void*)>(dlsym(RTLD_NEXT, "malloc_usable_size"));
  return slab_of(block) < slabs ? size_of(class_of_slab[slab_of(block)]) : own(block);
}
#endif
