#include "ratings/chemistry/statistics.h"

#include <algorithm>
#include <cmath>

#include "ratings/chemistry/scratch.h"

namespace teamskill::chemistry {
namespace {

// Totals from a part of the match cannot be compared with the others'.
constexpr double compared_weight_min = 0.75;

// One statistic over the match's players.
struct Column {
  void add(double value) {
    // Summing from the first value keeps the spread of large, close values from being rounded away.
    if (count == 0) origin = value;
    count += 1;
    mean += value - origin;
    squares += (value - origin) * (value - origin);
  }

  void finish() {
    if (count == 0) return;
    mean /= count;
    const double variance = squares / count - mean * mean;
    per_deviation = variance > 0 ? 1 / std::sqrt(variance) : 0;
  }

  double standardised(double value) const { return (value - origin - mean) * per_deviation; }

  double count = 0;
  double origin = 0;
  double mean = 0;
  double squares = 0;
  double per_deviation = 0;
  double first_team_lead = 0;
};

template <typename Visit>
void for_each_statistic(const Field& field, std::size_t seat, Visit visit) {
  if (field.entrants[seat].weight < compared_weight_min) return;
  for (const Stat& stat : field.block.list->stats_of(field.seats[seat])) {
    const std::size_t number = field.block.labels[stat.name].stat;
    if (number != 0 && number <= statistics_max && std::isfinite(stat.value)) {
      visit(number - 1, stat.value);
    }
  }
}

}  // namespace

std::span<const Showing> read_statistics(const Field& field, Lesson& lesson) {
  const auto has_statistics = [](const Seat& seat) { return seat.stat_count > 0; };
  if (!field.config.has(Term::statistics) || std::ranges::none_of(field.seats, has_statistics)) {
    return {};
  }

  const std::span<Column> columns = thread_scratch<Column>(statistics_max);
  std::size_t column_count = 0;
  for (std::size_t seat = 0; seat < field.seats.size(); ++seat) {
    for_each_statistic(field, seat, [&](std::size_t name, double value) {
      while (column_count <= name) columns[column_count++] = {};
      columns[name].add(value);
    });
  }
  for (Column& column : columns.first(column_count)) column.finish();

  const std::span<Showing> showings = thread_scratch<Showing>(field.seats.size());
  for (std::size_t team = 0; team < field.squads.size(); ++team) {
    const Squad& squad = field.squads[team];
    const double sign = team == 0 ? 1 : -1;
    const double lead_share = team < 2 ? sign / static_cast<double>(squad.size) : 0;
    for (std::size_t seat = squad.first; seat < squad.first + squad.size; ++seat) {
      Showing showing;
      for_each_statistic(field, seat, [&](std::size_t name, double value) {
        const double standardised = columns[name].standardised(value);
        columns[name].first_team_lead += lead_share * standardised;
        showing.value += field.knowledge.statistic_weights[name] * standardised;
        showing.known |= columns[name].per_deviation > 0;
      });
      showings[seat] = showing;
    }
  }

  if (field.teams[0].rank != field.teams[1].rank) {
    const double to_units =
        (field.teams[0].rank < field.teams[1].rank ? 1 : -1) / statistic_lead_unit;
    lesson.statistic_count = static_cast<std::uint8_t>(column_count);
    for (std::size_t name = 0; name < column_count; ++name) {
      lesson.statistic_leads[name] = static_cast<std::int8_t>(
          std::clamp(columns[name].first_team_lead * to_units, -127.0, 127.0));
    }
  }
  return showings;
}

}  // namespace teamskill::chemistry
