#include "sharding/name_hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <random>

namespace teamskill {
namespace {

std::uint64_t random_word() {
  std::random_device device;
  return std::uniform_int_distribution<std::uint64_t>()(device);
}

}  // namespace

const std::array<std::uint64_t, 2> name_seed{random_word(), random_word()};

std::uint32_t hash_long_name(std::string_view name) noexcept {
  return static_cast<std::uint32_t>(XXH3_64bits_withSeed(name.data(), name.size(), name_seed[0]));
}

}  // namespace teamskill
