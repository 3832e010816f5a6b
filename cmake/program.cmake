# The teamskill program and the layers that only it needs.

find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(tomlplusplus CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(nlopt REQUIRED IMPORTED_TARGET nlopt)
pkg_check_modules(rdkafka REQUIRED IMPORTED_TARGET rdkafka)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

# Debian compiles httplib and describes it to pkg-config; others ship the header and a CMake file.
find_package(httplib CONFIG QUIET)
if(NOT TARGET httplib::httplib)
  pkg_check_modules(cpp_httplib REQUIRED IMPORTED_TARGET cpp-httplib)
  add_library(httplib::httplib ALIAS PkgConfig::cpp_httplib)
endif()

teamskill_add_library(metrics)
target_link_libraries(teamskill_metrics PUBLIC
                      teamskill_sharding nlohmann_json::nlohmann_json prometheus-cpp::core)

teamskill_add_library(stream)
target_link_libraries(teamskill_stream PUBLIC
                      teamskill_metrics PkgConfig::rdkafka PkgConfig::zstd
                      simdjson::simdjson spdlog::spdlog ZLIB::ZLIB)

# glibc has iconv, but where GNU libiconv is installed too, as in conda, its header is the one found.
find_library(TEAMSKILL_LIBICONV iconv)
if(TEAMSKILL_LIBICONV)
  target_link_libraries(teamskill_stream PUBLIC ${TEAMSKILL_LIBICONV})
endif()

teamskill_add_library(app)
# httplib resolves names with getaddrinfo_a, which glibc before 2.34 keeps apart.
target_link_libraries(teamskill_app PUBLIC anl)
teamskill_embed_files(teamskill_app web report)
target_compile_definitions(teamskill_app PUBLIC TEAMSKILL_VERSION="${PROJECT_VERSION}")
target_link_libraries(teamskill_app PUBLIC
                      teamskill_stream CLI11::CLI11 httplib::httplib PkgConfig::nlopt
                      tomlplusplus::tomlplusplus)

# librdkafka allocates each record on one thread and frees it on another, at which glibc is slow.
# A sanitizer brings its own allocator.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  find_library(TEAMSKILL_JEMALLOC NAMES jemalloc REQUIRED)
  target_link_libraries(teamskill_app PUBLIC ${TEAMSKILL_JEMALLOC})
endif()

add_executable(teamskill app/allocator.cpp app/main.cpp)
target_link_libraries(teamskill PRIVATE teamskill_app)
