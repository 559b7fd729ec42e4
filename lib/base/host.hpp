// The system that the program is built for. Code for another is still compiled, unless it is in lib/platform.
#pragma once

namespace smoke {

/// An operating system.
enum class Host { unix_like, macos, windows };

#if defined(_WIN32)
inline constexpr Host this_host = Host::windows;
#elif defined(__APPLE__)
inline constexpr Host this_host = Host::macos;
#else
inline constexpr Host this_host = Host::unix_like;
#endif

inline constexpr bool on_windows = this_host == Host::windows;
/// Between the entries of PATH.
inline constexpr char list_separator = on_windows ? ';' : ':';
inline constexpr const char* home_variable = on_windows ? "USERPROFILE" : "HOME";

}  // namespace smoke
