# Builds the libraries of release/libraries.txt into the program, in place of cmake/packages.cmake.
foreach(name CLI11::CLI11 CURL::libcurl OpenSSL::Crypto OpenSSL::SSL PkgConfig::brotli PkgConfig::httplib
    PkgConfig::pcre2 PkgConfig::yaml Threads::Threads ZLIB::ZLIB fmt::fmt nlohmann_json::nlohmann_json pugixml::pugixml
    spdlog::spdlog_header_only tl::expected tomlplusplus::tomlplusplus)
  add_library(${name} INTERFACE IMPORTED)
endforeach()
include_directories(SYSTEM ${SMOKE_BUNDLE}/include)
add_compile_definitions(CURL_STATICLIB PCRE2_STATIC SPDLOG_FMT_EXTERNAL YAML_CPP_STATIC_DEFINE)
file(GLOB archives ${SMOKE_BUNDLE}/lib/*.a)
link_libraries(${archives})
add_link_options(-s)

file(STRINGS release/libraries.txt pins REGEX "^[a-z]")
if(WIN32 OR APPLE)
  list(FILTER pins EXCLUDE REGEX "^jemalloc ")
endif()
list(TRANSFORM pins REPLACE "^([^ ]+ [^ ]+) .*" "  \\1\\\\n")
string(JOIN "" bundled_versions "It has built in:\\n" ${pins})

set(stack_bytes 8388608)  # as thread_stack_bytes
if(WIN32)
  enable_language(RC)
  set(program_resources release/windows.rc)
  add_compile_definitions(NOMINMAX NOGDI WIN32_LEAN_AND_MEAN _WIN32_WINNT=0x0a00)
  add_link_options(LINKER:--stack,${stack_bytes})
  link_libraries(bcrypt crypt32 iphlpapi ws2_32)
elseif(APPLE)
  add_link_options(LINKER:-dead_strip)
else()
  add_link_options(-static LINKER:--gc-sections LINKER:-z,stack-size=${stack_bytes})
endif()
