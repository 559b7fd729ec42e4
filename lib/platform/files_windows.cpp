#include "platform/windows_api.hpp"
// It needs windows.h first.
#include <sddl.h>

#include <random>

namespace smoke {
namespace {

/// For a moment, a file is refused to us while a virus scanner reads it or another run deletes it.
bool with_patience(const std::function<bool()>& attempt) {
  for (const Deadline deadline = after(1s); !attempt(); Sleep(5)) {
    const DWORD error = GetLastError();
    if ((error != ERROR_ACCESS_DENIED && error != ERROR_SHARING_VIOLATION) || passed(deadline)) return false;
  }
  return true;
}

PSECURITY_DESCRIPTOR describe_owner_only() {
  HANDLE opened = nullptr;
  OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &opened);
  const Handle token = adopt(opened);
  struct {
    TOKEN_USER token;
    std::array<char, SECURITY_MAX_SID_SIZE> sid;
  } user{};
  DWORD size = 0;
  char* sid = nullptr;
  PSECURITY_DESCRIPTOR descriptor = nullptr;
  if (GetTokenInformation(native(token), TokenUser, &user, sizeof user, &size) &&
      ConvertSidToStringSidA(user.token.User.Sid, &sid)) {
    // S-1-3-4 is whoever owns the file, for a network share that knows the user by another id.
    const std::string access = fmt::format("D:P(A;OICI;FA;;;{})(A;OICI;FA;;;S-1-3-4)", sid);
    ConvertStringSecurityDescriptorToSecurityDescriptorA(access.c_str(), SDDL_REVISION_1, &descriptor, nullptr);
    LocalFree(sid);
  }
  if (descriptor == nullptr) throw std::system_error(last_error(), "Cannot make a file private");
  return descriptor;
}

}  // namespace

SECURITY_ATTRIBUTES* owner_only() {
  static SECURITY_ATTRIBUTES attributes{sizeof attributes, describe_owner_only(), FALSE};
  return &attributes;
}

Handle::~Handle() {
  if (number_ >= 0) CloseHandle(LongToHandle(number_));
}

std::error_code last_error() { return {static_cast<int>(GetLastError()), std::system_category()}; }

std::string unique_name() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}", random(), random(), random());
}

bool file_exists(const Path& path) {
  return GetFileAttributesW(path.c_str()) != INVALID_FILE_ATTRIBUTES || GetLastError() == ERROR_ACCESS_DENIED;
}

void remove_file(const Path& path) {
  with_patience([&] { return DeleteFileW(path.c_str()) != 0; });
}

Handle open_file(const Path& path, OpenMode how) {
  struct Mode {
    DWORD access;
    DWORD disposition;
  };
  constexpr DWORD both = GENERIC_READ | GENERIC_WRITE;
  // In the order of Opening.
  constexpr std::array<Mode, 6> modes{{{GENERIC_READ, OPEN_EXISTING},
                                       {both, OPEN_EXISTING},
                                       {both, OPEN_ALWAYS},
                                       {both, CREATE_NEW},
                                       {GENERIC_WRITE, CREATE_ALWAYS},
                                       {FILE_APPEND_DATA | SYNCHRONIZE, OPEN_ALWAYS}}};
  const Mode mode = modes.at(static_cast<size_t>(how));
  HANDLE file = INVALID_HANDLE_VALUE;
  with_patience([&] {
    file = CreateFileW(path.c_str(), mode.access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, owner_only(),
                       mode.disposition, FILE_ATTRIBUTE_NORMAL, nullptr);
    return file != INVALID_HANDLE_VALUE;
  });
  return adopt(file);
}

bool make_folder(const Path& folder) { return CreateDirectoryW(folder.c_str(), owner_only()) != 0; }

ptrdiff_t read_some(const Handle& file, std::span<char> into) {
  DWORD size = 0;
  if (ReadFile(native(file), into.data(), static_cast<DWORD>(into.size()), &size, nullptr)) return size;
  return GetLastError() == ERROR_BROKEN_PIPE ? 0 : -1;
}

ptrdiff_t write_some(const Handle& file, std::string_view bytes) {
  DWORD size = 0;
  const auto most = static_cast<DWORD>(std::min<size_t>(bytes.size(), MAXLONG));
  return WriteFile(native(file), bytes.data(), most, &size, nullptr) ? ptrdiff_t{size} : -1;
}

bool try_lock(const Handle& file) {
  OVERLAPPED place{};
  place.OffsetHigh = 1;  // beyond the content, since a lock also keeps readers out
  FILE_STANDARD_INFO status{};
  return LockFileEx(native(file), LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &place) &&
         GetFileInformationByHandleEx(native(file), FileStandardInfo, &status, sizeof status) &&
         status.NumberOfLinks > 0 && !status.DeletePending;
}

bool move_into_place(const Handle& file, const Path& draft, const Path& path) {
  return FlushFileBuffers(native(file)) &&
         with_patience([&] { return MoveFileExW(draft.c_str(), path.c_str(), MOVEFILE_REPLACE_EXISTING) != 0; });
}

}  // namespace smoke
