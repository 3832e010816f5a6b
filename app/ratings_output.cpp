#include "app/ratings_output.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/terminal.h"
#include "stream/records/player_record.h"

namespace teamskill {
namespace {

constexpr std::size_t task_players = 2048;

// Every name, copied out once so that sorting takes no lock.
class Names {
 public:
  explicit Names(const Roster& roster) {
    for (PlayerNumber player = 0; player < roster.size(); ++player) {
      bytes_ += roster.name(player);
      ends_.push_back(bytes_.size());
    }
  }
  std::string_view operator[](PlayerNumber player) const {
    return std::string_view(bytes_).substr(ends_[player], ends_[player + 1] - ends_[player]);
  }

 private:
  std::string bytes_;
  std::vector<std::size_t> ends_{0};
};

template <typename NameOf>
std::vector<PlayerNumber> best_players(const LadderSnapshot& ladder, std::size_t count,
                                       const NameOf& name_of) {
  std::vector<std::pair<double, PlayerNumber>> all;
  const auto better = [&](const auto& a, const auto& b) {
    return a.first != b.first ? a.first > b.first : name_of(a.second) < name_of(b.second);
  };
  // A short table needs only its own players in memory: a heap, with the worst of them on top.
  const bool is_short = count < ladder.totals().players;
  all.reserve(is_short ? count + 1 : ladder.totals().players);
  ladder.for_each_player([&](PlayerNumber player, const PlayerState& row) {
    const std::pair entry(conservative_rating(row.belief), player);
    if (all.size() == count && (count == 0 || !better(entry, all.front()))) return;
    all.push_back(entry);
    if (!is_short) return;
    std::ranges::push_heap(all, better);
    if (all.size() <= count) return;
    std::ranges::pop_heap(all, better);
    all.pop_back();
  });
  std::ranges::sort(all, better);
  std::vector<PlayerNumber> players(all.size());
  std::ranges::transform(all, players.begin(), [](const auto& entry) { return entry.second; });
  return players;
}

}  // namespace

void write_player_table(const PoolSnapshot& pool, std::size_t top, OutputFile& out) {
  const auto name_of = [&](PlayerNumber player) { return pool.roster->name(player); };
  const auto players = best_players(pool.ladder(), top, name_of);
  const PlayerRows rows = pool.ladder().players(players);
  // The id comes last, so that its width on a terminal cannot upset the columns.
  out.write(fmt::format("{:>4} {:>8} {:>8} {:>7} {:>8}  player\n", "rank", "rating", "mu", "sigma",
                        "matches"));
  for (std::size_t i = 0; i < players.size(); ++i) {
    const Belief& belief = rows[i].belief;
    out.write(fmt::format("{:>4} {:>8.2f} {:>8.2f} {:>7.2f} {:>8}  {}\n", i + 1,
                          conservative_rating(belief), belief.mean, std::sqrt(belief.variance),
                          rows[i].matches, printable(name_of(players[i]))));
  }
}

void write_players(const PoolSnapshot& pool, RecordFormat format, Workers& workers,
                   OutputFile& out) {
  const LadderSnapshot& ladder = pool.ladder();
  const Names names(*pool.roster);
  const auto players = best_players(ladder, ladder.totals().players,
                                    [&](PlayerNumber player) { return names[player]; });
  if (format == RecordFormat::csv) out.write(fmt::format("{}\n", PlayerWriter::csv_header));

  const auto print = [&](std::size_t first, TextBuffer& text) {
    text.clear();
    if (first >= players.size()) return;
    const auto some =
        std::span(players).subspan(first, std::min(task_players, players.size() - first));
    const PlayerRows rows = ladder.players(some);
    PlayerWriter writer(ladder.model(), *ladder.vocabulary(), pool.totals.revision);
    for (std::size_t i = 0; i < some.size(); ++i) {
      format == RecordFormat::csv
          ? writer.append_csv(text, names[some[i]], rows[i], {.rank = first + i + 1})
          : writer.append_json(text, names[some[i]], rows[i]);
      text.append('\n');
    }
  };
  std::vector<TextBuffer> texts(4 * workers.count());
  for (std::size_t first = 0; first < players.size(); first += texts.size() * task_players) {
    workers.for_each(texts.size(),
                     [&](std::size_t i) { print(first + i * task_players, texts[i]); });
    for (const TextBuffer& text : texts) out.write(text.view());
  }
}

void write_subgroups(const PoolSnapshot& pool, OutputFile& out) {
  struct Subgroup {
    std::vector<std::string_view> members;
    SubgroupState state;
    Seq seq = 0;
  };
  const Names names(*pool.roster);
  std::vector<Subgroup> subgroups;
  pool.ladder().for_each_established_subgroup(
      [&](std::span<const PlayerNumber> members, const SubgroupState& state, Seq seq) {
        Subgroup& added = subgroups.emplace_back(Subgroup{{}, state, seq});
        added.members.reserve(members.size());
        for (const PlayerNumber member : members) added.members.push_back(names[member]);
      });
  std::ranges::sort(subgroups, {}, &Subgroup::members);
  TextBuffer text;
  for (const Subgroup& subgroup : subgroups) {
    text.clear();
    append_subgroup(text, subgroup.members, subgroup.state, subgroup.seq, pool.totals.revision);
    text.append('\n');
    out.write(text.view());
  }
}

}  // namespace teamskill
