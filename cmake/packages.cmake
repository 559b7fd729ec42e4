# The libraries, as the system's own packages.
add_compile_options(-fno-plt)  # a fleet's run is mostly short calls into them
find_package(CURL 7.81 REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(Threads REQUIRED)
foreach(package CLI11 fmt nlohmann_json pugixml spdlog tl-expected tomlplusplus)
  find_package(${package} CONFIG REQUIRED)
endforeach()
find_package(PkgConfig REQUIRED)
pkg_check_modules(brotli REQUIRED IMPORTED_TARGET libbrotlidec)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-cpp)
pkg_check_modules(pcre2 REQUIRED IMPORTED_TARGET libpcre2-8)
