// What files.cpp needs of each system. After a call has failed, `last_error` says why.
#pragma once

#include "platform/files.hpp"

namespace smoke {

/// What to do with a file that exists, and with one that does not.
enum class OpenMode { read, update, update_or_create, create, replace, append };

/// A file or folder that these two create is its owner's alone.
Handle open_file(const Path& path, OpenMode how);
bool make_folder(const Path& folder);

/// How many bytes were moved, or -1.
ptrdiff_t read_some(const Handle& file, std::span<char> into);
ptrdiff_t write_some(const Handle& file, std::string_view bytes);

/// Also false if the file's last holder removed or replaced it after we opened it.
bool try_lock(const Handle& file);
/// Flushes the open file `draft` to the disk, and moves it over `path`.
bool move_into_place(const Handle& file, const Path& draft, const Path& path);

std::error_code last_error();

}  // namespace smoke
