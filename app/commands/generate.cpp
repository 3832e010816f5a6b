#include <memory>
#include <string>
#include <utility>

#include "app/command.h"
#include "app/files.h"
#include "stream/load/generator.h"

namespace teamskill {
namespace {

class GenerateCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"generate", "Write a synthetic history whose true skills are known",
            "teamskill generate --matches 100000 --players 5000 --seed 7 > matches.jsonl"};
  }

  void declare(Options& options) override {
    ScenarioOptions& scenario = options_.scenario;
    options.add({"--matches", &scenario.matches, "How many matches to write"});
    options.add({"--players", &scenario.players, "How many players there are (1000; book: 100)"});
    options.add({"--seed", &scenario.seed, "The same seed and options give the same bytes"});
    options.add({"--scenario",
                 &scenario_name_,
                 "realistic: parties, newcomers, modes, scores, statistics, draws and quits; "
                 "uniform: strangers and ranks only; book: one player improves in steps",
                 {"realistic", "uniform", "book"}});
    options.add({"--teams", &scenario.teams, "Teams in a match"});
    options.add({"--team-size", &scenario.team_size,
                 "Players in a team (4; 1 with more than two teams, or in the book's scenario)"});
    options.add({"--skew", &scenario.skew,
                 "Uneven activity: at 0 all play equally often, at 1 the busiest 1% fill 10% of "
                 "the seats (realistic: 0.7; others: 0)"});
    options.add({"--parties", &scenario.party_share,
                 "The chance that a player brings friends (realistic only)"});
    options.add({"--synergy", &scenario.synergy,
                 "The deviation of two friends' synergy, in rating points (realistic only)"});
    options.add({"--id-bytes", &options_.id_bytes, "Pad players' ids to this length"});
    options.add({"--format", &format_, "CSV has one row a match", {"jsonl", "csv"}});
    options.add({"--endless", &options_.endless,
                 "Go on after --matches, and leave out the times, to feed a live service"});
    options.add({"--truth", &truth_path_, "Write the true skills and synergies to this file"});
  }

  Status prepare() override {
    options_.csv = format_ == "csv";
    if (scenario_name_ == "uniform") options_.scenario.kind = ScenarioKind::uniform;
    if (scenario_name_ == "book") options_.scenario.kind = ScenarioKind::book;
    Result<Generator> generator = Generator::create(options_);
    if (!generator) return generator.error();
    generator_ = std::make_unique<Generator>(std::move(*generator));
    return {};
  }

  Status run() override {
    if (!truth_path_.empty()) {
      PlayerNumber player = 0;
      TEAMSKILL_TRY(write(truth_path_, [&](TextBuffer& text) {
        generator_->append_truth(text, player);
        return ++player < generator_->players();
      }));
    }
    return write("-", [&](TextBuffer& text) { return generator_->append_match(text); });
  }

 private:
  // Calls `append` until it returns false.
  static Status write(const std::string& path, const auto& append) {
    constexpr std::size_t chunk_bytes = 64 << 10;
    Result<OutputFile> file = OutputFile::create(path);
    if (!file) return file.error();
    TextBuffer text;
    for (bool more = true; more; text.clear()) {
      while (more && text.size() < chunk_bytes) more = append(text);
      more = file->write(text.view()) && more;
    }
    return file->finish();
  }

  GeneratorOptions options_;
  std::string scenario_name_ = "realistic";
  std::string format_ = "jsonl";
  std::string truth_path_;
  std::unique_ptr<Generator> generator_;
};

}  // namespace

std::unique_ptr<Command> make_generate_command() { return std::make_unique<GenerateCommand>(); }

}  // namespace teamskill
