#include "stream/backtest/trials.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <mutex>
#include <span>
#include <utility>

namespace teamskill {
namespace {

constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

struct Event {
  std::string name;
  std::uint32_t opening = 0;  // Its first match, scored or not.
  std::vector<std::uint32_t> tests;
};

// One match in one pass over the history.
struct Step {
  std::uint32_t match = 0;
  std::uint32_t slot = none;  // Where its score goes.
  bool learned = false;
};

Result<std::vector<bool>> passing(const HeldHistory& history, const TagFilter& filter) {
  std::vector<bool> passes(history.list.matches.size(), true);
  for (const auto& [tag, wanted] : filter) {
    const TagColumn& column = history.tags.at(tag);
    for (const std::string& value : wanted) {
      if (std::ranges::find(column.values, value) == column.values.end()) {
        return Error{fmt::format(R"(no match has the tag "{}" with the value "{}")", tag, value)};
      }
    }
    for (std::size_t match = 0; match < passes.size(); ++match) {
      if (!wanted.contains(column.values[column.by_match[match]])) passes[match] = false;
    }
  }
  return passes;
}

// In order of their first matches. With no event tag, all the tests make one nameless event.
Result<std::vector<Event>> find_events(const HeldHistory& history, const Protocol& protocol) {
  const Result<std::vector<bool>> tested = passing(history, protocol.test_only);
  if (!tested) return tested.error();
  const TagColumn* column =
      protocol.event_tag.empty() ? nullptr : &history.tags.at(protocol.event_tag);
  std::vector<Event> events;
  std::vector<std::uint32_t> event_of(column != nullptr ? column->values.size() : 1, none);
  const std::size_t first_scored = protocol.first_scored(tested->size());
  for (std::uint32_t match = 0; match < tested->size(); ++match) {
    const std::uint32_t value = column != nullptr ? column->by_match[match] : 0;
    if (!(*tested)[match] || (column != nullptr && column->values[value].empty())) continue;
    if (event_of[value] == none) {
      event_of[value] = static_cast<std::uint32_t>(events.size());
      events.push_back({column != nullptr ? column->values[value] : "", match, {}});
    }
    if (match >= first_scored) events[event_of[value]].tests.push_back(match);
  }
  if (events.empty() && column != nullptr) {
    return Error{fmt::format(R"(no match to test on has the tag "{}")", protocol.event_tag)};
  }
  std::erase_if(events, [](const Event& event) { return event.tests.empty(); });
  return events;
}

// A trial is one pass with fresh ratings. A window or a gap gives each event a different past, and
// so a trial of its own. Otherwise one serves them all.
class Plan {
 public:
  Plan(const MatchList& list, const Protocol& protocol, std::vector<Event> events,
       std::vector<bool> trained)
      : protocol_(protocol),
        events_(std::move(events)),
        trained_(std::move(trained)),
        slots_(list.matches.size(), none) {
    std::uint32_t slot = 0;
    for (const Event& event : events_) {
      for (const std::uint32_t match : event.tests) slots_[match] = slot++;
    }
    TimeMs latest = no_time;
    for (const Match& match : list.matches) clock_.push_back(latest = std::max(latest, match.time));
  }

  const std::vector<Event>& events() const { return events_; }
  std::size_t trials() const { return apart() || events_.empty() ? events_.size() : 1; }

  std::vector<Step> steps(std::size_t trial) const {
    const std::span<const Event> events =
        apart() ? std::span(events_).subspan(trial, 1) : std::span(events_);
    const std::uint32_t opening = events.front().opening;
    const std::uint32_t gap_start = days_before(opening, protocol_.gap_days).value_or(opening);
    const std::uint32_t first_slot = slots_[events.front().tests.front()];
    const std::uint32_t last_slot = slots_[events.back().tests.back()];
    std::uint32_t last = 0;
    for (const Event& event : events) {
      last = std::max(last, protocol_.freeze ? event.opening : event.tests.back());
    }

    std::vector<Step> steps;
    auto next = events.begin();
    for (std::uint32_t match = days_before(opening, protocol_.window_days).value_or(0);
         match <= last; ++match) {
      if (protocol_.freeze && next != events.end() && next->opening == match) {
        for (const std::uint32_t test : next->tests) steps.push_back({test, slots_[test], false});
        ++next;
      }
      const std::uint32_t slot = slots_[match];
      const bool scored = !protocol_.freeze && slot >= first_slot && slot <= last_slot;
      const bool learned = trained_[match] && (match < gap_start || match >= opening);
      if (scored || learned) steps.push_back({match, scored ? slot : none, learned});
    }
    return steps;
  }

 private:
  bool apart() const { return protocol_.window_days || protocol_.gap_days; }

  // The first match that is no more than that many days older than this one.
  std::optional<std::uint32_t> days_before(std::uint32_t match, std::optional<double> days) const {
    if (!days) return std::nullopt;
    const double since = static_cast<double>(clock_[match]) - *days * ms_per_day;
    const auto found = std::partition_point(clock_.begin(), clock_.begin() + match, [&](TimeMs at) {
      return static_cast<double>(at) < since;
    });
    return static_cast<std::uint32_t>(found - clock_.begin());
  }

  const Protocol& protocol_;
  std::vector<Event> events_;
  std::vector<bool> trained_;         // By match.
  std::vector<std::uint32_t> slots_;  // By match.
  std::vector<TimeMs> clock_;         // By match: the latest time so far.
};

// Calls `advanced` with the share of the steps that each batch makes up.
void run_trial(const MatchList& history, std::span<const Step> steps, Ladder ladder,
               std::vector<MatchScore>& results, const BacktestProgress& advanced) {
  const std::unique_ptr<Workers> alone = make_workers(1);
  const auto step_count = static_cast<double>(steps.size());
  MatchList list;
  Rated rated;
  std::vector<MatchScore> scores;
  while (!steps.empty()) {
    const bool learned = steps.front().learned;
    std::size_t count = 0;
    list.clear();
    list.labels = history.labels;
    for (; count < std::min(steps.size(), batch_events_max) && steps[count].learned == learned;
         ++count) {
      copy_match(history, history.matches[steps[count].match], list);
    }
    if (learned) {
      ladder.rate(list, Detail::forecasts, rated, *alone);
    } else {
      rated.forecasts = ladder.snapshot()->predict(list);
    }
    scores.clear();
    score_matches(list, rated.forecasts, scores);
    for (std::size_t index = 0; index < count; ++index) {
      if (steps[index].slot != none) results[steps[index].slot] = scores[index];
    }
    steps = steps.subspan(count);
    advanced(static_cast<double>(count) / step_count);
  }
}

}  // namespace

Status run_trials(const HeldHistory& history, const PoolConfig& config, const Protocol& protocol,
                  Workers& workers, const BacktestProgress& progress, Backtest& backtest) {
  const MatchList& list = history.list;
  if ((protocol.window_days || protocol.gap_days) && list.matches.back().time == no_time) {
    return Error{"a training window or gap needs matches that have times"};
  }
  Result<std::vector<Event>> events = find_events(history, protocol);
  if (!events) return events.error();
  Result<std::vector<bool>> trained = passing(history, protocol.train_only);
  if (!trained) return trained.error();
  const Plan plan(list, protocol, std::move(*events), std::move(*trained));

  for (const Event& event : plan.events()) {
    if (!protocol.event_tag.empty()) {
      backtest.events.push_back({event.name, list.matches[event.opening].time,
                                 backtest.times.size(), event.tests.size()});
    }
    for (const std::uint32_t match : event.tests)
      backtest.times.push_back(list.matches[match].time);
  }
  for (ModelScores& model : backtest.models) model.scores.resize(backtest.times.size());

  const std::size_t models = config.models.size();
  const std::size_t tasks = plan.trials() * models;
  std::mutex progress_mutex;
  double done = 0;
  workers.for_each(tasks, [&](std::size_t task) {
    const std::size_t model = task % models;
    run_trial(list, plan.steps(task / models),
              Ladder(std::move(*make_model(config.models[model])), config.subgroups),
              backtest.models[model].scores, [&](double share) {
                const std::scoped_lock lock(progress_mutex);
                done += share / static_cast<double>(tasks);
                progress(done);
              });
  });
  return {};
}

}  // namespace teamskill
