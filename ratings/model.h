// What every rating model gives the engine. Models own the mathematics; the engine owns the state.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ratings/match.h"
#include "ratings/result.h"
#include "ratings/subgroups.h"

namespace teamskill {

// A skill as it is published, on the model's own scale.
struct Belief {
  double mean = 0;
  double variance = 0;
};

// The head of a player's row; `ModelTraits::player_extra_bytes` of the model's own follow it.
// A model writes `belief` and its own bytes. The engine writes the rest, after the model has run.
struct PlayerState {
  Seq seq = 0;
  TimeMs last_played = no_time;
  std::uint32_t matches = 0;
  float points = 0;  // Follows the rating, but never falls on a win or rises on a loss.
  Belief belief;

  template <typename Extra>
  Extra& extra() {
    return *reinterpret_cast<Extra*>(this + 1);
  }
  template <typename Extra>
  const Extra& extra() const {
    return *reinterpret_cast<const Extra*>(this + 1);
  }
};

// All zero, with `no_time`, until the subgroup has played; the model then sets its start.
// A model writes `belief` and `extra`. The engine writes the rest, after the model has run.
struct SubgroupState {
  Belief belief;
  TimeMs last_played = no_time;
  std::uint32_t matches = 0;
  float extra = 0;
};

// Modes, sides and statistic names are each numbered from 1 in order of first use, up to this
// many. Later ones count as absent, which is 0.
using LabelNumber = std::uint8_t;
inline constexpr std::size_t label_numbers_max = 255;

struct LabelNumbers {
  LabelNumber mode = 0;
  LabelNumber side = 0;
  LabelNumber stat = 0;
};

// Made before the result is used.
struct MatchForecast {
  double quality = 0;
  double draw_probability = 0;
  double first_outperforms = 0.5;  // Two teams only: the chance with no draw margin, for scoring.
};

struct TeamForecast {
  double win_probability = 0;
  double strength = 0;   // Expected performance; its order among the teams is the predicted order.
  double chemistry = 0;  // How much of that the subgroups add to the players, in rating points.
};

struct TeamSubgroups {
  std::span<const MemberMask> masks;
  SubgroupState* states = nullptr;  // One for each mask.
};

// Some matches with no player in common, and the state they touch. The arrays run parallel to
// those of `list`, and are valid only for the matches named in `matches`.
struct Block {
  const MatchList* list = nullptr;
  std::span<const std::uint32_t> matches;    // Indexes into `list->matches`.
  PlayerState* const* players = nullptr;     // By seat.
  const TeamSubgroups* subgroups = nullptr;  // By team; null under SubgroupRule::Kind::none.
  const LabelNumbers* labels = nullptr;      // By label index.
  MatchForecast* match_forecasts = nullptr;  // By match; null when nobody wants forecasts.
  TeamForecast* team_forecasts = nullptr;    // By team; null likewise.
  std::byte* lessons = nullptr;              // By match, `lesson_bytes` each; see Model::learn.
};

struct ModeSkill {
  LabelNumber mode = 0;
  Belief belief;
  std::uint32_t matches = 0;
};

// Everything a user chooses about a model.
struct ModelSpec {
  std::string name = "chemistry";  // NAME[:VARIANT].
  std::string preset;
  std::map<std::string, std::string> settings;

  bool operator==(const ModelSpec&) const = default;
};

struct Parameter {
  std::string key;
  std::string value;  // In effect, spelt so that `ModelSpec::settings` reads it back exactly.
  std::string help;
  double search_min = 0;  // Where `tune` may look; equal bounds keep it from trying.
  double search_max = 0;
};

struct ModelTraits {
  std::string name;            // Canonical NAME[:VARIANT]; the plain system has no variant.
  std::uint32_t revision = 1;  // Raise it whenever the same events would give other bits.
  SubgroupRule subgroups;
  std::size_t player_extra_bytes = 0;  // A multiple of 8, with no padding: it is stored as it is.
  std::size_t lesson_bytes = 0;        // A multiple of 8.
};

// Any number of threads may call the const methods at once; the others need the model alone.
// A match's result must not depend on which other matches share its block.
class Model {
 public:
  virtual ~Model() = default;

  virtual const ModelTraits& traits() const = 0;
  virtual std::vector<Parameter> parameters() const = 0;
  virtual std::unique_ptr<Model> clone() const = 0;

  // Gives a zeroed row the newcomer's belief and extra bytes. The engine calls it just before a
  // player's first match, so the start may be something the model has learned.
  virtual void start(PlayerState& player) const = 0;

  // Fills in the forecasts. Reads no rank, score or statistic, and writes no player. A quitter
  // counts at weight 1, since any other weight would tell that the team won.
  virtual void predict(const Block& block) const = 0;

  // Fills in the same forecasts, if they are wanted, then updates players and subgroups in place.
  virtual void rate(const Block& block) const = 0;

  // What a player's belief has become by `at`: exactly what a match at that time starts from.
  virtual Belief aged(const PlayerState& player, TimeMs /*at*/) const { return player.belief; }

  // Appends the player's skill in each mode they have played, aged to `at`.
  virtual void mode_skills(const PlayerState& /*player*/, TimeMs /*at*/,
                           std::vector<ModeSkill>& /*out*/) const {}

  // Parameters shared by all matches stay frozen within an epoch. `rate` leaves a lesson for each
  // match, `learn` receives them in match order, in runs of any length, and `end_epoch` refits.
  virtual void learn(std::span<const std::byte> /*lessons*/) {}
  virtual void end_epoch() {}

  // What the model has learned, with the lessons of the unfinished epoch. `restore` must accept
  // what any earlier revision saved, under any settings, and refuse damaged bytes.
  virtual std::string learned() const { return {}; }
  virtual Status restore(std::string_view /*learned*/) { return {}; }
};

// Fails on an unknown name, variant, preset or key, or a value out of range, and lists the choices.
[[nodiscard]] Result<std::unique_ptr<Model>> make_model(const ModelSpec& spec);

}  // namespace teamskill
