# One test binary for each library, and the benchmarks. All run from the root of the source tree.

enable_testing()
find_package(benchmark CONFIG REQUIRED)
find_package(GTest CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)

# The paths are relative so that compiled objects can be shared between checkouts.
add_library(teamskill_test_data INTERFACE)
target_compile_definitions(teamskill_test_data INTERFACE
                           TEAMSKILL_FIXTURES_DIR="tests/fixtures" TEAMSKILL_SHARED_DIR="../shared")

add_custom_target(unit_tests)
foreach(library ratings sharding metrics stream app)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/tests/${library}/*.cpp")
  add_executable(${library}_tests ${sources})
  target_link_libraries(${library}_tests PRIVATE
                        teamskill_${library} teamskill_test_data GTest::gmock GTest::gtest_main
                        nlohmann_json::nlohmann_json rapidcheck)
  teamskill_set_arithmetic(${library}_tests)
  # Tests take longer to compile than to run.
  target_compile_options(${library}_tests PRIVATE $<$<CONFIG:Release>:-O1>)
  add_dependencies(unit_tests ${library}_tests)
  add_test(NAME ${library} COMMAND ${library}_tests --gtest_brief=1
           WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  # Run a binary by hand for a fresh seed; it prints the one it drew.
  set_tests_properties(${library} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
endforeach()

file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/bench/*_bench.cpp")
add_executable(teamskill_bench EXCLUDE_FROM_ALL ${sources})
target_link_libraries(teamskill_bench PRIVATE
                      teamskill_stream teamskill_test_data benchmark::benchmark_main)
teamskill_set_arithmetic(teamskill_bench)

# Apart from the others, as it takes minutes and gigabytes.
add_executable(teamskill_api_bench EXCLUDE_FROM_ALL
               app/allocator.cpp bench/api/api_bench.cpp bench/api/busy_service.cpp)
target_link_libraries(teamskill_api_bench PRIVATE teamskill_app benchmark::benchmark)

# Unoptimised, every SIMD operation is a call, and the models' tests would take many minutes.
target_compile_options(teamskill_ratings PRIVATE $<$<CONFIG:Debug>:-O1>)
