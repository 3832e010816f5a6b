#include "ratings/chemistry/chemistry.h"

#include <cstring>

#include "ratings/chemistry/field.h"
#include "ratings/chemistry/forecast.h"
#include "ratings/chemistry/learner.h"
#include "ratings/chemistry/update.h"

namespace teamskill::chemistry {
namespace {

class ChemistryModel final : public Model {
 public:
  explicit ChemistryModel(const Config& config)
      : traits_{.name = "chemistry",
                .player_extra_bytes = sizeof(PlayerMemory),
                .lesson_bytes = sizeof(Lesson)},
        learner_(config) {
    if (config.has(Term::synergy) || config.has(Term::familiarity)) {
      traits_.subgroups.kind = SubgroupRule::Kind::pairs_and_lineup;
    }
  }

  const ModelTraits& traits() const override { return traits_; }

  std::vector<Parameter> parameters() const override {
    Config copy = config();
    return describe_settings(copy.settings());
  }

  std::unique_ptr<Model> clone() const override { return std::make_unique<ChemistryModel>(*this); }

  void start(PlayerState& player) const override {
    player.belief = {config().mu, config().sigma * config().sigma};
  }

  void predict(const Block& block) const override {
    Field field(config(), learner_.knowledge(), block);
    for (const std::uint32_t index : block.matches) {
      field.set_up(block.list->matches[index]);
      write_forecasts(field, index);
    }
  }

  void rate(const Block& block) const override {
    Field field(config(), learner_.knowledge(), block);
    for (const std::uint32_t index : block.matches) {
      field.set_up(block.list->matches[index]);
      if (block.match_forecasts != nullptr) write_forecasts(field, index);
      const Lesson lesson = apply_result(field);
      std::memcpy(block.lessons + index * sizeof lesson, &lesson, sizeof lesson);
    }
  }

  Belief aged(const PlayerState& player, TimeMs at) const override {
    return {player.belief.mean, aged_variance(config(), learner_.knowledge().weights, player, at)};
  }

  void mode_skills(const PlayerState& player, TimeMs at,
                   std::vector<ModeSkill>& out) const override {
    const Belief overall = aged(player, at);
    const double sigma = config().sigma;
    const auto& memory = player.extra<PlayerMemory>();
    const double prior = sigma * sigma * memory.mode_variance.get();
    for (const ModeSlot& slot : memory.modes) {
      if (slot.mode() == 0) break;
      const Belief belief{overall.mean + sigma * slot.offset(),
                          overall.variance + prior * slot.doubt()};
      out.push_back({slot.mode(), belief, slot.matches()});
    }
  }

  void learn(std::span<const std::byte> lessons) override {
    for (std::size_t offset = 0; offset < lessons.size(); offset += sizeof(Lesson)) {
      Lesson lesson;
      std::memcpy(static_cast<void*>(&lesson), lessons.data() + offset, sizeof lesson);
      learner_.add(lesson);
    }
  }

  void end_epoch() override { learner_.end_epoch(); }
  std::string learned() const override { return learner_.save(); }
  Status restore(std::string_view bytes) override { return learner_.restore(bytes); }

 private:
  const Config& config() const { return learner_.config(); }

  ModelTraits traits_;
  Learner learner_;
};

}  // namespace
}  // namespace teamskill::chemistry

namespace teamskill {

Result<std::unique_ptr<Model>> make_chemistry(const ModelSpec& spec) {
  if (spec.name != "chemistry") {
    return Error{"unknown model \"" + spec.name + "\": chemistry has no variants"};
  }
  if (!spec.preset.empty()) {
    return Error{"chemistry has no preset; choose one of the paper's models with --model"};
  }
  chemistry::Config config;
  TEAMSKILL_TRY(apply_settings(spec, config.settings()));
  return std::unique_ptr<Model>(std::make_unique<chemistry::ChemistryModel>(config));
}

}  // namespace teamskill
