# The libFuzzer targets, which need Clang. scripts/fuzz builds and runs them. They take only the
# readers, so that a sanitised build need not wait for Kafka and the web server.

find_package(nlohmann_json CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

file(GLOB readers CONFIGURE_DEPENDS
     stream/*.cpp stream/files/*.cpp stream/formats/*.cpp stream/storage/*.cpp)
add_library(fuzzed_readers STATIC ${readers}
            stream/records/player_reader.cpp stream/records/text_buffer.cpp stream/records/values.cpp
            stream/records/numbers.cpp
            stream/service/checkpoint.cpp stream/service/commands.cpp stream/service/replay.cpp)
target_link_libraries(fuzzed_readers PUBLIC teamskill_sharding nlohmann_json::nlohmann_json
                      PkgConfig::zstd simdjson::simdjson ZLIB::ZLIB)

foreach(reader event csv journal checkpoint)
  add_executable(${reader}_fuzzer tests/fuzz/${reader}_fuzzer.cpp)
  target_link_libraries(${reader}_fuzzer PRIVATE fuzzed_readers)
  target_link_options(${reader}_fuzzer PRIVATE -fsanitize=fuzzer)
endforeach()
