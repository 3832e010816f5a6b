#include "tests/stream/service/script.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

namespace teamskill {
namespace {

// Plays only the first match, in a party, and may then be erased.
constexpr std::string_view ghost_match =
    R"({"id":"m0","time":1700000000,"teams":[{"players":[{"id":"ghost","party":"a"},)"
    R"({"id":"p0","party":"a"}],"rank":1},{"players":["p1","p2"],"rank":2}]})";

}  // namespace

Script::Script(Luck& dice) : dice_(dice), population_(9 + dice.below(30)) {
  const std::array models{"trueskill", "trueskill:allk-ev", "glicko2:k2",
                          "elo",       "weng-lin:allk",     "chemistry"};
  settings = test_settings(models.at(dice.below(models.size())));
  if (dice.percent(20)) settings.pool.models.push_back({"elo:k2", {}, {}});
  settings.pool.subgroups = {.established = 4 + dice.below(60), .one_off = 30 + dice.below(200)};
  settings.checkpoint_interval = 4 + dice.below(40);
  settings.journal_horizon = dice.percent(25) ? 5 + dice.below(30) : 0;
  config_ = settings.pool;

  events.push_back({matches["m0"] = ghost_match, 0});
  for (std::size_t count = 30 + dice.below(90); events.size() < count;) {
    const std::size_t earlier = dice.below(matches.size());
    const std::string earlier_id = fmt::format("m{}", earlier);
    const std::uint64_t roll = dice.below(100);
    if (roll < 8) {
      events.push_back({matches.at(earlier_id), earlier});
    } else if (roll < 11) {
      events.push_back({random_match(earlier_id, 100'000), earlier});
    } else if (roll < 14) {
      events.push_back({R"({"teams":[)", earlier});
    } else {
      const std::size_t number = matches.size();
      const std::string id = fmt::format("m{}", number);
      events.push_back({matches[id] = random_match(id, number), number});
    }
  }
}

std::string Script::random_match(const std::string& id, std::size_t minute) {
  std::uint64_t player = dice_.below(population_);
  const std::uint64_t size = 1 + dice_.below(3);
  std::vector<std::string> teams(dice_.percent(15) ? 3 : 2);
  for (std::string& team : teams) {
    const char* party = dice_.percent(40) ? R"(,"party":"x")" : "";
    std::vector<std::string> seats(size);
    for (std::string& seat : seats) {
      seat = fmt::format(R"({{"id":"p{}","weight":{},"quit":{},"stats":{{"kills":{}}}{}}})",
                         player++ % population_, minute % 7 == 0 ? 0.5 : 1, minute % 11 == 0,
                         dice_.below(9), party);
    }
    team = fmt::format(R"({{"players":[{}],"rank":{},"side":"s{}"}})", fmt::join(seats, ","),
                       dice_.below(4), &team - teams.data());
  }
  return fmt::format(R"({{"id":"{}","time":{},"mode":"mode{}","teams":[{}]}})", id,
                     1'700'000'000 + 600 * minute, dice_.below(3), fmt::join(teams, ","));
}

std::optional<Script::Action> Script::next_action(const PoolSnapshot& pool) {
  const std::size_t number = 1 + dice_.below(matches.size() - 1);
  const std::string id = fmt::format("m{}", number);
  const std::uint64_t roll = dice_.below(100);
  if (roll < 45) return Action{"void", fmt::format(R"({{"ids":["{}"]}})", id), id, {}};
  if (roll < 80) {
    if (!pool.seq_of(match_key(id)) || is_void(id)) return std::nullopt;
    ++population_;  // So that a correction may bring a new player.
    const std::string event = random_match(id, number);
    return Action{"correct", "{}\n" + event, id, event};
  }
  if (roll < 90) {
    const std::string model = dice_.percent(50) ? "trueskill:k2" : "glicko";
    return Action{"rebuild", fmt::format(R"({{"model":"{}"}})", model), model, {}};
  }
  if (!pool.seq_of(match_key("m0"))) return std::nullopt;
  return Action{"erase", R"({"player":"ghost"})", {}, {}};
}

void Script::operate(Machine& machine) {
  if (const auto pool = machine.snapshot(); pool && !open_) open_ = next_action(*pool);
  if (!open_) return;
  const auto answer = machine.admin(open_->name, open_->body);
  if (!answer && answer.error().kind != Refusal::Kind::invalid) return;
  const Action action = *std::exchange(open_, std::nullopt);
  if (!answer) {
    EXPECT_TRUE(settings.journal_horizon > 0 && answer.error().message.contains("reaches back"))
        << answer.error().message;
  } else if (action.name == "void") {
    void_.insert(action.subject);
  } else if (action.name == "correct") {
    corrections_[action.subject] = action.event;
  } else if (action.name == "rebuild") {
    config_.models.front().name = action.subject;
  } else {
    ghost_erased_ = true;
  }
}

Tables Script::expected(const std::vector<std::string>& ids_in_order) const {
  std::vector<std::string> history;
  for (const std::string& id : ids_in_order) {
    if (!is_void(id))
      history.push_back((corrections_.contains(id) ? corrections_ : matches).at(id));
  }
  Tables tables = rate_plainly(config_, history);
  const auto is_erased = [this](const auto& record) {
    return ghost_erased_ && record.first.contains("ghost");
  };
  std::erase_if(tables.players, is_erased);
  std::erase_if(tables.subgroups, is_erased);
  return tables;
}

}  // namespace teamskill
