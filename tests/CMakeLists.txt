find_package(Catch2 CONFIG REQUIRED)
find_library(RAPIDCHECK rapidcheck REQUIRED)

add_library(test_support STATIC support/main.cpp)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC base ${RAPIDCHECK} Catch2::Catch2)

# tests/unit/NAME tests the library NAME.
file(GLOB unit_folders CONFIGURE_DEPENDS LIST_DIRECTORIES true unit/*)
foreach(folder ${unit_folders})
  get_filename_component(name ${folder} NAME)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(unit-${name} ${sources})
  target_link_libraries(unit-${name} PRIVATE test_support ${name})
  smoke_precompile(unit-${name})
  add_test(NAME unit-${name} COMMAND unit-${name})
endforeach()
target_compile_definitions(unit-schema PRIVATE SMOKE_SOURCE="${PROJECT_SOURCE_DIR}")

# Built by scripts/fuzz alone, since it needs Clang.
add_executable(fuzzer EXCLUDE_FROM_ALL fuzz/targets.cpp)
target_link_libraries(fuzzer PRIVATE config verdict)
target_include_directories(fuzzer PRIVATE .)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)

# Drives the built binary against the simulated gateway.
file(GLOB gateway_tests CONFIGURE_DEPENDS cli/*.cpp)
add_executable(cli-gateway ${gateway_tests})
target_link_libraries(cli-gateway PRIVATE test_support demo run)
target_compile_definitions(cli-gateway PRIVATE
  SMOKE_BINARY="$<TARGET_FILE:mcp-smoke>" SMOKE_RELEASES="${CMAKE_CURRENT_SOURCE_DIR}/released")
smoke_precompile(cli-gateway)
add_test(NAME cli-gateway COMMAND cli-gateway)

if(SMOKE_SANITIZE)
  target_sources(mcp-smoke PRIVATE support/sanitizers.cpp)
  target_sources(cli-gateway PRIVATE support/sanitizers.cpp)
endif()
