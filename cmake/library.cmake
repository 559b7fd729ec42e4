# What every folder compiles with. The heavy headers are precompiled once, here.
file(CONFIGURE OUTPUT common.cpp CONTENT "")
add_library(common OBJECT ${PROJECT_BINARY_DIR}/common.cpp)
target_include_directories(common PUBLIC lib . ${PROJECT_BINARY_DIR}/embedded)
target_compile_definitions(common PUBLIC SMOKE_VERSION="${PROJECT_VERSION}" JSON_USE_IMPLICIT_CONVERSIONS=0)
target_link_libraries(common PUBLIC fmt::fmt nlohmann_json::nlohmann_json tl::expected Threads::Threads)
target_precompile_headers(common PRIVATE
  <algorithm> <chrono> <filesystem> <mutex> <ranges> <set> <shared_mutex> <sstream> <thread>
  <fmt/format.h> <fmt/ranges.h> <nlohmann/json.hpp> <tl/expected.hpp>)

function(smoke_precompile target)
  target_precompile_headers(${target} REUSE_FROM common)
endfunction()

# The data files in a folder are compiled in: `#include "curated.json.inc"` gives curated.json as a string literal.
function(smoke_embed folder)
  file(GLOB data_files CONFIGURE_DEPENDS ${folder}/*.html ${folder}/*.json ${folder}/*.jsonc ${folder}/*.mustache ${folder}/*.roff)
  list(FILTER data_files EXCLUDE REGEX "\\.schema\\.json$")  # only the tests read these
  foreach(data_file ${data_files})
    get_filename_component(data_name ${data_file} NAME)
    file(READ ${data_file} data)
    if(data_name MATCHES "\\.jsonc$")  # without its indents and lines of comment, a table is read sooner
      string(REGEX REPLACE "\n *(//[^\n]*)?" "\n" data "\n${data}")
    endif()
    file(CONFIGURE OUTPUT embedded/${data_name}.inc CONTENT "R\"embedded(@data@)embedded\"" @ONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${data_file})
  endforeach()
endfunction()

# A file such as process_posix.cpp is compiled only for the systems that it names.
if(WIN32)
  set(other_systems "posix|linux|macos")
elseif(APPLE)
  set(other_systems "windows|linux")
else()
  set(other_systems "windows|macos")
endif()

# One folder becomes one library, named after it.
function(smoke_library folder)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "USES;PACKAGES")
  get_filename_component(name ${folder} NAME)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "_(${other_systems})\\.cpp$")
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC common ${ARG_USES} PRIVATE ${ARG_PACKAGES})
  smoke_precompile(${name})
  smoke_embed(${folder})
endfunction()
