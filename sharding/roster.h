// Players' names and their numbers. The only place in a pool that holds a name.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "ratings/match.h"

namespace teamskill {

// A borrowed name of 1 to `id_bytes_max` bytes, with the hash that `player_name` gives it.
struct PlayerName {
  const char* data = nullptr;
  std::uint32_t size = 0;
  std::uint32_t hash = 0;

  std::string_view text() const { return {data, size}; }
};

[[nodiscard]] PlayerName player_name(std::string_view text) noexcept;

// Any thread may call the const methods at any time. One thread at a time may call the others.
class Roster {
 public:
  // A `look_up` of a list that is still being written, so that its cache misses overlap that work.
  // The roster can neither grow its index nor erase while one exists.
  class Search {
   public:
    explicit Search(const Roster& roster);
    ~Search();

    // Each call takes the whole list so far. The last few seats wait for `finish`.
    void advance(std::span<const PlayerName> names, std::span<Seat> seats);
    void finish(std::span<const PlayerName> names, std::span<Seat> seats);

   private:
    struct State;
    std::unique_ptr<State> state_;
  };

  Roster();
  ~Roster();

  // Numbers each unnumbered seat whose player is known. `names` runs parallel to `seats`.
  void look_up(std::span<const PlayerName> names, std::span<Seat> seats) const;
  // `unnumbered_player` for a stranger.
  PlayerNumber find(std::string_view name) const;
  // Empty for a number that is erased or not given out.
  std::string name(PlayerNumber player) const;
  // One past the highest number given out.
  std::size_t size() const;
  std::size_t memory_bytes() const;

  // Numbers the unnumbered seats of the list's matches, newcomers in order of appearance.
  void enroll(std::span<const PlayerName> names, MatchList& list);
  PlayerNumber enroll(std::string_view name);
  // Gives the next number to each name, to load a stored roster. An empty name is an erased one.
  // False, with the names before it added, if a name is too long or already here.
  [[nodiscard]] bool append(std::span<const std::string_view> names);
  // Wipes the name. The number is never given out again, so if the name returns it is a newcomer.
  void erase(PlayerNumber player);

 private:
  struct Tables;
  std::unique_ptr<Tables> tables_;
};

}  // namespace teamskill
