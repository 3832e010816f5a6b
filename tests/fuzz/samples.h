// Included by each fuzzer, once. The fuzzers make their own valid inputs to start from, so no
// stored sample can fall behind a format.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace teamskill {

// Each fuzzer defines these two.
std::vector<std::string> make_samples();
void fuzz(std::string_view input);

}  // namespace teamskill

// NOLINTBEGIN(readability-identifier-naming): libFuzzer chooses these names.
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t size_max);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t size_max, unsigned seed) {
  static const std::vector<std::string> samples = teamskill::make_samples();
  constexpr unsigned one_in = 64;
  if (size > 1 && seed % one_in != 0) return LLVMFuzzerMutate(data, size, size_max);
  return samples[seed / one_in % samples.size()].copy(reinterpret_cast<char*>(data), size_max);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size > 0) teamskill::fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
