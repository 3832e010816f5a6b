#include "stream/files/history.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <optional>
#include <system_error>
#include <utility>

#include "stream/files/passes.h"
#include "stream/files/spool.h"

namespace teamskill {

class History::Reader {
 public:
  Reader(HistoryConfig config, std::vector<HistoryFile> files, Workers& workers)
      : config_(std::move(config)),
        files_(std::move(files)),
        workers_(workers),
        has_pipe_(std::ranges::any_of(files_, &HistoryFile::is_pipe)),
        order_in_doubt_(config_.time_order && !has_pipe_) {}

  Status rate(const std::function<Result<Pool*>()>& start, const PipelineEnds& outputs) {
    const Result<Pool*> pool = start();
    TEAMSKILL_TRY(pool);
    TEAMSKILL_TRY(begin_pass());
    // The two steps may run at once, and `commit` is at the earlier batch.
    Status admitted;
    Status committed;
    PipelineEnds ends = outputs;
    ends.now = config_.now;
    ends.read = [&](Batch& batch) { return read(batch); };
    ends.decode = [&](Batch& batch) { pass_->decode(batch); };
    ends.admit = [&](Batch& batch) {
      (*pool)->expect_matches(expected_matches());
      return (admitted = admit(batch)) && !found_disorder();
    };
    ends.commit = [&](const std::shared_ptr<Batch>& batch) {
      return (committed = judge_rejections(*batch)) && (!outputs.commit || outputs.commit(batch));
    };
    const bool finished = Pipeline(workers_).run(**pool, ends);
    TEAMSKILL_TRY(committed);
    TEAMSKILL_TRY(admitted);
    if (!found_disorder()) return end_pass(finished);
    TEAMSKILL_TRY(fill_spool());
    return rate(start, outputs);
  }

  Status survey() {
    if (spool_) return {};
    if (has_pipe_) return fill_spool();
    TEAMSKILL_TRY(scan([&](Batch& /*batch*/) { return !found_disorder(); }));
    if (found_disorder()) return fill_spool();
    order_in_doubt_ = false;
    return {};
  }

  Status for_each(const std::function<bool(Batch&)>& visit) {
    if (order_in_doubt_) TEAMSKILL_TRY(survey());
    // A pipe may be live, and waiting to fill several batches would hold the first back.
    return scan(visit, has_pipe_ && !spool_ ? 1 : workers_.count());
  }

  const HistoryFile& file(Place place) const {
    return files_[static_cast<std::size_t>(place.partition)];
  }
  std::string name(Place place) const { return file(place).name(place.offset); }

  std::string describe(const Batch& batch, const Rejection& rejection) const {
    return fmt::format("{}: {}", name(batch.events[rejection.event].place), rejection.message);
  }

  HistorySummary summary;
  std::atomic<double> progress = 0;

 private:
  Status begin_pass() {
    if (has_pipe_ && !spool_ && pass_) return Error{"a pipe can be read only once"};
    pass_ = spool_ ? make_spool_pass(*spool_, files_, config_.input)
                   : make_file_pass(files_, config_.input);
    summary = {};
    summary.reordered = spool_ && !has_pipe_;
    events_ = 0;
    previous_time_ = no_time;
    return {};
  }

  Status end_pass(bool finished) {
    for (const HistoryFile& file : files_) {
      summary.formats.push_back(file.format ? file.format->description() : "");
    }
    if (!finished || events_ > 0) return {};
    if (files_.size() != 1) return Error{"the files are empty: they hold no matches"};
    return Error{files_.front().name() + " is empty: it holds no matches"};
  }

  bool read(Batch& batch) {
    const bool more = pass_->read(batch);
    progress = has_pipe_ && !spool_ ? 0 : pass_->progress();
    return more;
  }

  // 0 for a pipe, and early on, while what has been read ahead would skew it.
  std::uint64_t expected_matches() const {
    const double share = progress;
    if (share == 0 || summary.matches < 50 * batch_events_max) return 0;
    return static_cast<std::uint64_t>(static_cast<double>(summary.matches) / share);
  }

  // A wild time orders nothing, just as it ages nobody.
  TimeMs ordering_time(const Match& match) const {
    const bool wild = config_.now != no_time && match.time > config_.now + ms_per_day;
    return wild ? no_time : match.time;
  }

  Status admit(Batch& batch) {
    TEAMSKILL_TRY(pass_->admit(batch));
    events_ += batch.events.size();
    summary.matches += batch.list.matches.size();
    for (const Match& match : batch.list.matches) {
      const TimeMs time = ordering_time(match);
      if (time == no_time) continue;
      summary.out_of_order += time < previous_time_;
      previous_time_ = time;
    }
    return {};
  }

  bool found_disorder() const { return order_in_doubt_ && summary.out_of_order > 0; }

  Status judge_rejections(const Batch& batch) {
    for (const Rejection& rejection : batch.rejections) {
      if (!config_.skip_invalid) return Error{describe(batch, rejection)};
      if (summary.skipped++ < HistorySummary::examples_max) {
        summary.skipped_examples.push_back(describe(batch, rejection));
      }
    }
    return {};
  }

  // A pass with no pool, which decodes `width` batches at a time.
  Status scan(const std::function<bool(Batch&)>& visit, std::size_t width) {
    TEAMSKILL_TRY(begin_pass());
    std::vector<Batch> batches(width);
    for (std::size_t filled = width; filled == width;) {
      for (filled = 0; filled < width; ++filled) {
        batches[filled].clear();
        if (!read(batches[filled])) break;
      }
      workers_.for_each(filled, [&](std::size_t i) { pass_->decode(batches[i]); });
      for (Batch& batch : std::span(batches).first(filled)) {
        TEAMSKILL_TRY(admit(batch));
        TEAMSKILL_TRY(judge_rejections(batch));
        if (!visit(batch)) return end_pass(false);
      }
    }
    return end_pass(true);
  }

  Status scan(const std::function<bool(Batch&)>& visit) { return scan(visit, workers_.count()); }

  Status fill_spool() {
    Result<Spool> spool = Spool::create();
    TEAMSKILL_TRY(spool);
    Status kept;
    std::vector<TimeMs> times;
    TEAMSKILL_TRY(scan([&](Batch& batch) {
      times.assign(batch.events.size(), no_time);
      for (std::size_t i = 0; i < batch.origins.size(); ++i) {
        times[batch.origins[i].event] = ordering_time(batch.list.matches[i]);
      }
      return static_cast<bool>(kept = spool->add(batch.events, times));
    }));
    TEAMSKILL_TRY(kept);
    summary.reordered = std::exchange(order_in_doubt_, false);
    if (summary.reordered) {
      spool->put_in_time_order();
      summary.out_of_order = 0;
    }
    spool_ = std::move(*spool);
    return {};
  }

  const HistoryConfig config_;
  std::vector<HistoryFile> files_;
  Workers& workers_;
  const bool has_pipe_;
  bool order_in_doubt_;
  std::optional<Spool> spool_;

  std::unique_ptr<Pass> pass_;
  std::uint64_t events_ = 0;
  TimeMs previous_time_ = no_time;
};

Result<History> History::open(HistoryConfig config, Workers& workers) {
  std::vector<HistoryFile> files;
  for (const std::string& path : config.paths) {
    HistoryFile& file = files.emplace_back(HistoryFile{.path = path, .is_pipe = true});
    if (path == "-") continue;
    std::error_code error;
    const std::filesystem::file_status status = std::filesystem::status(path, error);
    file.is_pipe =
        !std::filesystem::is_regular_file(status) && !std::filesystem::is_directory(status);
    if (!error && !file.is_pipe) file.size = std::filesystem::file_size(path, error);
    if (error) return Error{fmt::format("cannot read {}: {}", path, error.message())};
  }
  return History(std::make_unique<Reader>(std::move(config), std::move(files), workers));
}

History::History(std::unique_ptr<Reader> reader) : reader_(std::move(reader)) {}
History::History(History&&) noexcept = default;
History::~History() = default;

Status History::rate(const std::function<Result<Pool*>()>& start, const PipelineEnds& ends) {
  return reader_->rate(start, ends);
}

Status History::survey() { return reader_->survey(); }

Status History::for_each(const std::function<bool(Batch&)>& visit) {
  return reader_->for_each(visit);
}

const HistorySummary& History::summary() const { return reader_->summary; }
bool History::is_json(Place place) const { return reader_->file(place).format->is_json(); }
std::string History::name(Place place) const { return reader_->name(place); }
double History::progress() const { return reader_->progress; }

std::string History::describe(const Batch& batch, const Rejection& rejection) const {
  return reader_->describe(batch, rejection);
}

}  // namespace teamskill
