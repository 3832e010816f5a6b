// void, correct and rebuild: each works out an amendment, and has it carried out.
#include <fmt/format.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

#include "stream/admin/actions.h"
#include "stream/admin/amendment.h"
#include "stream/service/batch_output.h"

namespace teamskill {
namespace {

constexpr std::size_t corrections_max = 10'000;

// The `seq` of each id's latest match, or 0 if the pool has none.
using SeqById = boost::unordered_flat_map<std::string, Seq>;

Granted<> find_matches(Operation& operation, SeqById& seqs) {
  const PoolSnapshot& pool = *operation.state().snapshot;
  bool all_found = true;
  for (auto& [id, seq] : seqs) {
    seq = pool.seq_of(match_key(id)).value_or(0);
    all_found = all_found && seq != 0;
    if (seq != 0 && seq <= operation.state().ledger->imported_seq) {
      return invalid_request(
          fmt::format("match {} came in a full import, so the journal does not hold it", id));
    }
  }
  if (all_found || pool.duplicate_reach() >= pool.totals.seq) return done;
  std::string id;
  return for_each_journalled_match(operation, [&](const Match& match, const MatchOrigin& origin) {
    if (const auto found = seqs.find(id.assign(origin.id)); found != seqs.end())
      found->second = match.seq;
  });
}

void add_void(Amendment& amendment, std::string_view id, Seq seq) {
  if (seq != 0 && !amendment.amend.edits.try_emplace(seq).second) return;
  if (!id.empty()) amendment.amend.void_ids.push_back(match_key(id));
  if (seq == 0) {
    amendment.awaited.push_back(match_key(id));
  } else {
    amendment.matches.push_back({std::string(id), seq});
  }
}

struct Correction {
  std::string_view event;
  std::unique_ptr<Batch> batch = std::make_unique<Batch>();  // Of this match alone.

  std::string id() const { return std::string(batch->origins.front().id); }
};

Granted<std::vector<Correction>> decode_corrections(const PoolContext& context,
                                                    std::string_view text) {
  std::vector<Correction> corrections;
  std::set<std::string> ids;
  for (std::size_t line = 1; !text.empty(); ++line) {
    const std::string_view event = take_line(text);
    if (event.empty()) continue;
    const auto refuse = [line](std::string_view cause) {
      return invalid_request(fmt::format("line {}: {}", line, cause));
    };
    if (corrections.size() == corrections_max) {
      return refuse(fmt::format("at most {} matches can be corrected at once", corrections_max));
    }
    Correction& correction = corrections.emplace_back(Correction{event});
    Batch& batch = *correction.batch;
    batch.events.push_back({event, {}, no_time});
    context.settings.decode(batch);
    if (context.publishes()) reject_unpublishable(batch, context.transport.record_bytes_max());
    if (!batch.rejections.empty()) return refuse(batch.rejections.front().message);
    if (correction.id().empty())
      return refuse("a correction needs the id of the match it replaces");
    if (!ids.insert(correction.id()).second) return refuse("this match is corrected twice");
    TimeMs& time = batch.list.matches.front().time;
    if (time > context.clock() + ms_per_day) time = no_time;
  }
  if (corrections.empty()) return invalid_request("no corrected match follows the arguments");
  return corrections;
}

// New players need their numbers, in the journal too, before history is recomputed with them.
Granted<> number_players(Operation& operation, std::span<Correction> corrections,
                         Amendment& amendment) {
  const auto number_with = [&](const auto& number_of) {
    for (const Correction& correction : corrections) {
      Batch& batch = *correction.batch;
      for (std::size_t seat = 0; seat < batch.names.size(); ++seat) {
        PlayerNumber& player = batch.list.seats[seat].player;
        if (player == unnumbered_player) player = number_of(batch.names[seat].text());
      }
    }
  };
  const PlayerNumber known = operation.state().cursor.mark.roster_size;
  bool has_newcomers = false;
  number_with([&](std::string_view name) {
    const PlayerNumber player = operation.state().roster->find(name);
    has_newcomers = has_newcomers || player >= known;
    return player < known ? player : unnumbered_player;
  });
  if (!has_newcomers) return done;

  if (operation.dry_run()) {
    std::map<std::string_view, PlayerNumber> numbers;
    number_with([&](std::string_view name) {
      const auto next = static_cast<PlayerNumber>(known + numbers.size());
      const PlayerNumber player = numbers.try_emplace(name, next).first->second;
      amendment.unenrolled[player] = name;
      return player;
    });
    return done;
  }
  return operation.change([&](Pool& pool, const Committed&, CommandWork&) -> Granted<> {
    number_with([&](std::string_view name) { return pool.roster()->enroll(name); });
    return done;
  });
}

}  // namespace

Granted<Json> void_matches(const AdminAccess& access, Arguments& arguments) {
  const std::vector<std::string> ids = arguments.texts("ids");
  const std::optional<TimeMs> from = arguments.time("from");
  const std::optional<TimeMs> to = arguments.time("to");
  auto operation = Operation::begin(access, arguments);
  TEAMSKILL_TRY(operation);
  if (from || to ? !from || !to || *from >= *to : ids.empty()) {
    return invalid_request("give `ids`, or a time `from` and a later time `to`");
  }

  while (true) {
    SeqById seqs;
    for (const std::string& id : ids) {
      if (!operation->state().snapshot->is_void(match_key(id))) seqs[id] = 0;
    }
    TEAMSKILL_TRY(find_matches(*operation, seqs));
    Amendment amendment;
    Json unseen = Json::array();
    for (const std::string& id : ids) {
      const auto found = seqs.find(id);
      if (found == seqs.end()) continue;
      add_void(amendment, id, found->second);
      if (found->second == 0) unseen.push_back(id);
      seqs.erase(found);
    }
    const auto add_if_within = [&](const Match& match, const MatchOrigin& origin) {
      if (match.time >= *from && match.time < *to) add_void(amendment, origin.id, match.seq);
    };
    if (from) TEAMSKILL_TRY(for_each_journalled_match(*operation, add_if_within));

    auto answer = carry_out(*operation, amendment);
    TEAMSKILL_TRY(answer);
    if (!answer->has_value()) continue;
    (**answer)["voided"] = amendment.matches.size();
    (**answer)["unseen"] = std::move(unseen);
    return std::move(**answer);
  }
}

Granted<Json> correct_matches(const AdminAccess& access, Arguments& arguments) {
  auto operation = Operation::begin(access, arguments);
  TEAMSKILL_TRY(operation);
  auto corrections = decode_corrections(access.context, arguments.data());
  TEAMSKILL_TRY(corrections);
  SeqById seqs;
  for (const Correction& correction : *corrections) {
    if (operation->state().snapshot->is_void(correction.batch->origins.front().key)) {
      return invalid_request(fmt::format("match {} is void for good", correction.id()));
    }
    seqs[correction.id()] = 0;
  }
  TEAMSKILL_TRY(find_matches(*operation, seqs));
  for (const Correction& correction : *corrections) {
    if (seqs[correction.id()] != 0) continue;
    return Refusal{Refusal::Kind::not_found,
                   fmt::format("the pool has no match {}", correction.id())};
  }

  Amendment amendment;
  TEAMSKILL_TRY(number_players(*operation, *corrections, amendment));
  const MatchEdits& earlier = operation->state().ledger->edits;
  for (const Correction& correction : *corrections) {
    const Seq seq = seqs[correction.id()];
    TextBuffer encoded;
    encode_matches(encoded, *correction.batch);
    if (earlier.contains(seq) && earlier.at(seq) == encoded.view()) continue;
    amendment.amend.edits[seq] = encoded.view();
    amendment.matches.push_back({correction.id(), seq, correction.event});
  }
  auto answer = carry_out(*operation, amendment);
  TEAMSKILL_TRY(answer);
  (**answer)["corrected"] = amendment.matches.size();
  return std::move(**answer);
}

Granted<Json> rebuild_pool(const AdminAccess& access, Arguments& arguments) {
  const std::optional<std::string> name = arguments.text("model");
  ModelSpec spec{name.value_or(""), arguments.text("preset").value_or(""),
                 arguments.settings("settings")};
  auto operation = Operation::begin(access, arguments);
  TEAMSKILL_TRY(operation);
  const Ledger& ledger = *operation->state().ledger;

  Rules rules = ledger.configuration.rules;
  if (!name) {
    spec.name = rules.model.name;
    if (spec.preset.empty()) spec.preset = rules.model.preset;
    spec.settings.insert(rules.model.settings.begin(), rules.model.settings.end());
  }
  const auto model = make_model(spec);
  if (!model) return invalid_request(model.error().message);
  const ModelTraits& traits = (*model)->traits();
  spec.name = traits.name;
  rules.model = spec;
  const auto scored = std::span(access.context.settings.pool.models).subspan(1);
  if (std::ranges::count(scored, traits.name, &ModelSpec::name) > 0) {
    return invalid_request(fmt::format(
        "{} is being compared, and cannot be the live model too: restart without --compare {}",
        traits.name, traits.name));
  }

  Amendment amendment;
  if (rules != ledger.configuration.rules || ledger.mixed_rules || ledger.mixed_code) {
    amendment.amend = {{}, {}, rules, traits.revision};
  }
  auto answer = carry_out(*operation, amendment);
  TEAMSKILL_TRY(answer);
  (**answer)["model"] = traits.name;
  return std::move(**answer);
}

}  // namespace teamskill
