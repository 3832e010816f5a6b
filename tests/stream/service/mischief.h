#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <random>

namespace teamskill {

// Seeded choices that are the same with every standard library.
class Luck {
 public:
  explicit Luck(std::uint64_t seed) : engine_(seed) {}
  std::uint64_t below(std::uint64_t bound) { return engine_() % bound; }
  bool percent(std::uint64_t chance) { return below(100) < chance; }

 private:
  std::mt19937_64 engine_;
};

// What goes wrong for one process. Its disk and its transport consult it at every call.
struct Mischief {
  Luck dice{0};
  std::uint64_t fault_percent = 0;
  // The process dies at this many calls from now, and from then on nothing it does has any effect.
  std::int64_t calls_to_live = -1;
  bool dead = false;
  // Lets the rest of the world move in the middle of a call.
  std::function<void(bool in_commit)> meanwhile = [](bool) {};

  bool strikes() {
    if (calls_to_live == 0) dead = true;
    if (calls_to_live >= 0) --calls_to_live;
    return dead || dice.percent(fault_percent);
  }
};

}  // namespace teamskill
