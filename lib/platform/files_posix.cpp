#include <fcntl.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/encoding.hpp"
#include "platform/file_calls.hpp"

namespace smoke {

Handle::~Handle() {
  if (number_ >= 0) close(number_);
}

std::error_code last_error() { return {errno, std::generic_category()}; }

/// libc++'s random_device opens /dev/urandom, which a bare container lacks.
std::string unique_name() {
  std::string bytes(12, '\0');
  if (getentropy(bytes.data(), bytes.size()) != 0) throw std::system_error(last_error(), "No source of randomness");
  return hex(bytes);
}

bool file_exists(const Path& path) { return access(path.c_str(), F_OK) == 0 || errno == EACCES; }

void remove_file(const Path& path) { unlink(path.c_str()); }

Handle open_file(const Path& path, OpenMode how) {
  // In the order of Opening.
  constexpr std::array flags{O_RDONLY,
                             O_RDWR,
                             O_RDWR | O_CREAT,
                             O_RDWR | O_CREAT | O_EXCL,
                             O_WRONLY | O_CREAT | O_TRUNC,
                             O_WRONLY | O_CREAT | O_APPEND};
  return Handle(open(path.c_str(), flags.at(static_cast<size_t>(how)) | O_CLOEXEC, 0600));
}

bool make_folder(const Path& folder) { return mkdir(folder.c_str(), 0700) == 0; }

ptrdiff_t read_some(const Handle& file, std::span<char> into) { return read(file.get(), into.data(), into.size()); }

ptrdiff_t write_some(const Handle& file, std::string_view bytes) {
  return write(file.get(), bytes.data(), bytes.size());
}

bool try_lock(const Handle& file) {
  struct stat status{};
  return flock(file.get(), LOCK_EX | LOCK_NB) == 0 && fstat(file.get(), &status) == 0 && status.st_nlink > 0;
}

bool move_into_place(const Handle& file, const Path& draft, const Path& path) {
  return fsync(file.get()) == 0 && rename(draft.c_str(), path.c_str()) == 0;
}

}  // namespace smoke
