cmake_minimum_required(VERSION 4.4)
project(teamskill VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Skill ratings for team games, from files or Kafka")

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "teamskill needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is "
                      "${CMAKE_CXX_COMPILER_VERSION}: set CXX, or let ./dev use a conda client")
endif()

# A project that embeds teamskill gets the models and the engine, and none of the program's
# dependencies.
option(TEAMSKILL_BUILD_PROGRAM "Build the teamskill program" ${PROJECT_IS_TOP_LEVEL})
option(TEAMSKILL_BUILD_FUZZERS "Build the libFuzzer targets" OFF)
include(CMakeDependentOption)
cmake_dependent_option(TEAMSKILL_BUILD_TESTS "Build the tests and benchmarks" ON
                       TEAMSKILL_BUILD_PROGRAM OFF)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/defaults.cmake)
endif()
include(GNUInstallDirs)
include(cmake/targets.cmake)
include(cmake/library_dependencies.cmake)

# conda-forge's header-only Boost has no CMake file.
find_path(BOOST_INCLUDE_DIR boost/unordered/unordered_flat_map.hpp REQUIRED)

teamskill_add_library(ratings)
target_include_directories(teamskill_ratings SYSTEM PUBLIC $<BUILD_INTERFACE:${BOOST_INCLUDE_DIR}>)
target_link_libraries(teamskill_ratings PUBLIC fmt::fmt hwy::hwy)

teamskill_add_library(sharding)
target_link_libraries(teamskill_sharding
                      PUBLIC teamskill_ratings hwy::hwy_contrib PkgConfig::xxhash TBB::tbb
                             Threads::Threads)

if(TEAMSKILL_BUILD_PROGRAM)
  include(cmake/program.cmake)
endif()
if(TEAMSKILL_BUILD_TESTS)
  include(cmake/tests.cmake)
endif()
if(TEAMSKILL_BUILD_FUZZERS)
  include(cmake/fuzz.cmake)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
endif()
