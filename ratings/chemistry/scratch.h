#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace teamskill::chemistry {

// The calling thread's one array of `Item`, so that a match allocates nothing. It holds whatever
// was left in it, and is valid until that thread next asks for the same type.
template <typename Item>
std::span<Item> thread_scratch(std::size_t count) {
  thread_local std::vector<Item> items;
  if (items.size() < count) items.resize(count);
  return {items.data(), count};
}

// A value-initialised `Item` to copy. Compilers clear a large struct with a string instruction,
// which takes several times as long; they cannot see that this one is all zero.
template <typename Item>
[[gnu::noinline]] const Item& blank() {
  static constinit Item item{};
  return item;
}

}  // namespace teamskill::chemistry
