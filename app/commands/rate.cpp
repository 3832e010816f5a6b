#include <fmt/format.h>

#include <optional>

#include "app/command.h"
#include "app/dry_run.h"
#include "app/files.h"
#include "app/input_options.h"
#include "app/pool_options.h"
#include "app/ratings_output.h"
#include "stream/files/byte_stream.h"
#include "stream/records/batch_records.h"
#include "stream/records/player_reader.h"

namespace teamskill {
namespace {

constexpr std::size_t initial_bytes_max = std::size_t{16} << 30;

struct RatedText {
  BatchRecords records;
  TextBuffer text;
};

// Sends each match's record to `out`. The records show nothing that `model` could learn.
void write_rated_records(const Model& model, OutputFile& out, PipelineEnds& ends) {
  ends.detail = Detail::full;
  ends.encode = [&model](Batch& batch) {
    if (!batch.sink_state.has_value()) batch.sink_state.emplace<RatedText>();
    auto& [records, text] = std::any_cast<RatedText&>(batch.sink_state);
    text.clear();
    records.begin(batch, model, 0);
    for (std::size_t match = 0; match < batch.list.matches.size(); ++match) {
      records.append_rated(text, match);
      text.append('\n');
    }
  };
  ends.commit = [&out](const std::shared_ptr<Batch>& batch) {
    return out.write(std::any_cast<RatedText&>(batch->sink_state).text.view());
  };
}

Status open_if_named(const std::string& path, std::optional<OutputFile>& file) {
  if (path.empty()) return {};
  auto created = OutputFile::create(path);
  TEAMSKILL_TRY(created);
  file.emplace(std::move(*created));
  return {};
}

class RateCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"rate", "Rate a history and print the leaderboard",
            "teamskill rate results.csv --format csv > ratings.csv"};
  }

  void declare(Options& options) override {
    input_.declare(options);
    pool_options_.declare(options);
    options.add(
        {"--format", &format_, "csv and jsonl list every player", {"table", "csv", "jsonl"}});
    options.add({"--top", &top_, "How many players the table shows"});
    options.add({"--initial", &initial_path_, "Start from the player records in this file"});
    options.add({"--rated", &rated_path_, "Write each match's record to this file"});
    options.add({"--subgroups", &subgroups_path_, "Write the established subgroups to this file"});
    options.add(
        {"--dry-run", &dry_run_, "Show how the input is read, and each bad row; rate nothing"});
  }

  Status prepare() override {
    auto history = input_.config();
    TEAMSKILL_TRY(history);
    history_config_ = std::move(*history);
    auto pool = pool_options_.config();
    TEAMSKILL_TRY(pool);
    pool_config_ = std::move(*pool);

    std::vector<std::string> inputs = input_.paths;
    inputs.push_back(initial_path_);
    TEAMSKILL_TRY(check_not_an_input(rated_path_, inputs));
    return check_not_an_input(subgroups_path_, inputs);
  }

  Status run() override {
    const auto workers = make_workers(pool_options_.workers);
    if (dry_run_) return dry_run(history_config_, pool_config_, *workers);
    auto history = History::open(history_config_, *workers);
    TEAMSKILL_TRY(history);
    TEAMSKILL_TRY(read_initial());
    TEAMSKILL_TRY(open_if_named(rated_path_, rated_file_));
    TEAMSKILL_TRY(open_if_named(subgroups_path_, subgroups_file_));
    TEAMSKILL_TRY(rate(*history));
    print_input_notes(history->summary());
    return print(*pool_->snapshot(), *workers);
  }

 private:
  Status read_initial() {
    if (initial_path_.empty()) return {};
    const auto text = read_text_file(initial_path_, initial_bytes_max);
    TEAMSKILL_TRY(text);
    auto ratings = read_player_records(*text);
    if (!ratings) return Error{fmt::format("{}:{}", initial_path_, ratings.error().message)};
    initial_ = std::move(*ratings);
    return {};
  }

  Result<Pool*> start_pool() {
    if (rated_file_) rated_file_->restart();
    pool_.reset();
    auto created = Pool::create(pool_config_);
    TEAMSKILL_TRY(created);
    pool_ = std::make_unique<Pool>(std::move(*created));
    std::vector<PlayerNumber> players;
    players.reserve(initial_.size());
    for (const GivenRating& given : initial_)
      players.push_back(pool_->roster()->enroll(given.player));
    pool_->ladders().front().edit_players(
        players, [&](std::size_t position, PlayerState& row) { initial_[position].apply(row); });
    return pool_.get();
  }

  Status rate(History& history) {
    const auto model = make_model(pool_config_.models.front());
    PipelineEnds ends;
    if (rated_file_) {
      if (!rated_file_->can_restart() && history_config_.time_order)
        TEAMSKILL_TRY(history.survey());
      write_rated_records(**model, *rated_file_, ends);
    }
    TEAMSKILL_TRY(history.rate([this] { return start_pool(); }, ends));
    return rated_file_ ? rated_file_->finish() : Status{};
  }

  Status print(const PoolSnapshot& pool, Workers& workers) {
    if (subgroups_file_) {
      write_subgroups(pool, *subgroups_file_);
      TEAMSKILL_TRY(subgroups_file_->finish());
    }
    auto out = OutputFile::create("-");
    if (format_ == "table") {
      write_player_table(pool, top_, *out);
    } else {
      write_players(pool, format_ == "csv" ? RecordFormat::csv : RecordFormat::jsonl, workers,
                    *out);
    }
    TEAMSKILL_TRY(out->finish());
    fmt::print(stderr, "Rated {} match{} and {} players with {}.", pool.totals.rated,
               pool.totals.rated == 1 ? "" : "es", pool.ladder().totals().players,
               pool.ladder().model().traits().name);
    if (pool.totals.duplicates > 0)
      fmt::print(stderr, " Duplicates dropped: {}.", pool.totals.duplicates);
    fmt::print(stderr, "\n");
    return {};
  }

  InputOptions input_;
  PoolOptions pool_options_;
  std::string format_ = "table";
  std::uint64_t top_ = 20;
  std::string initial_path_;
  std::string rated_path_;
  std::string subgroups_path_;
  bool dry_run_ = false;

  HistoryConfig history_config_;
  PoolConfig pool_config_;
  std::vector<GivenRating> initial_;
  std::optional<OutputFile> rated_file_;
  std::optional<OutputFile> subgroups_file_;
  std::unique_ptr<Pool> pool_;
};

}  // namespace

std::unique_ptr<Command> make_rate_command() { return std::make_unique<RateCommand>(); }

}  // namespace teamskill
