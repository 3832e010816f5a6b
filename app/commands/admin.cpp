#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "app/command.h"
#include "app/files.h"
#include "app/http/client.h"
#include "app/http/url.h"
#include "app/pool_options.h"
#include "stream/admin/arguments.h"
#include "stream/files/file_reader.h"
#include "stream/service/service.h"

namespace teamskill {
namespace {

constexpr std::size_t piece_bytes = 1 << 20;
constexpr std::size_t corrections_bytes_max = 64 << 20;
constexpr std::string_view json_type = "application/json";
constexpr std::string_view json_lines_type = "application/x-ndjson";

// What follows each action's name. `void` takes any number of ids, and the rest take one or none.
struct Operand {
  std::string_view action;
  std::string_view name;
  std::string_view argument;
};
constexpr std::array<Operand, 5> operands{{{"correct", "FILE", ""},
                                           {"import", "FILE", ""},
                                           {"erase", "PLAYER", "player"},
                                           {"explain", "PLAYER", "player"},
                                           {"season", "NAME", "name"}}};

Error unreadable(const std::string& path, const Error& cause) {
  return {fmt::format("cannot read {}: {}", path, cause.message)};
}

// Adds nothing at the end.
Status append_piece(ByteStream& stream, std::string& text) {
  const std::size_t size = text.size();
  text.resize(size + piece_bytes);
  const auto count = stream.read(std::span(text).subspan(size));
  TEAMSKILL_TRY(count);
  text.resize(size + *count);
  return {};
}

// Puts each event on the line where it starts, as far as one event a line allows, so that the
// service's errors lead to it.
Result<std::string> read_corrections(std::unique_ptr<ByteStream> file, const std::string& path) {
  auto reader = FileReader::open(std::move(file), path, {});
  TEAMSKILL_TRY(reader);
  if (!reader->format()->is_json()) return Error{"corrections must be JSON events, not CSV"};
  std::string text;
  std::int64_t lines_read = 0;
  std::int64_t lines_written = 0;
  Chunk chunk;
  for (std::vector<RawEvent> events; reader->read(chunk, events); events.clear()) {
    if (chunk.damage) return *chunk.damage;
    const std::int64_t lines = chunk.split(events);
    for (const RawEvent& event : events) {
      for (; lines_written < lines_read + event.place.offset; ++lines_written) text += '\n';
      std::ranges::replace_copy(event.bytes, std::back_inserter(text), '\n', '\t');
      text += '\n';
      ++lines_written;
    }
    lines_read += lines;
    if (text.size() > corrections_bytes_max) return Error{"it is over the limit of 64 MiB"};
  }
  return text;
}

class AdminCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"admin", "Void or correct matches, move ratings in or out, close a season, and more",
            "teamskill admin void m-1001 --reason 'a cheater played' --dry-run"};
  }

  void declare(Options& options) override {
    options.add({"ACTION",
                 &action_,
                 "void ID..., correct FILE, rebuild, import FILE, export, season NAME, "
                 "erase PLAYER or explain PLAYER",
                 {admin_actions.begin(), admin_actions.end()},
                 true});
    options.add({"OPERAND", &operands_, "What the action works on"});
    options.add(
        {"--url", &url_, "The service that owns the pool. Its token is read from TEAMSKILL_TOKEN"});
    options.add({"--pool", &pool_, "The pool: with Kafka, its input topic"});
    options.add({"--reason", &reason_, "Why; it is kept in the journal"});
    options.add({"--dry-run", &dry_run_, "Show what would change, and change nothing"});
    options.add({"--from", &from_, "void: every match from this time on"});
    options.add({"--to", &to_, "void: and before this time"});
    options.add({"-m,--model", &model_, "rebuild: the new model, with its default parameters"});
    options.add(
        {"--set", &parameters_.settings, "rebuild: KEY=VALUE sets a parameter; repeatable"});
    options.add(
        {"--preset", &parameters_.preset, "rebuild: the TeamSkill paper's parameters", {"paper"}});
    options.add({"--full", &full_, "export: add all that `import` needs to carry on exactly"});
    options.add({"--season", &season_, "export: the table of this closed season"});
    options.add(
        {"--pull", &pull_, "season: the share of the way back to the start that means go (0.25)"});
    options.add({"--widen", &widen_, "season: the same for deviations (0.25)"});
    options.add({"--limit", &limit_, "explain: how many of the latest changes to show (1000)"});
    options.add({"-o,--output", &output_, "Write the answer to this file"});
    options.tables["parameters"] = &parameters_.parameters;
  }

  Status prepare() override {
    const auto* operand = std::ranges::find(operands, action_, &Operand::action);
    if (operand != operands.end()) {
      if (operands_.size() != 1)
        return Error{fmt::format("{} takes one {}", action_, operand->name)};
      if (!operand->argument.empty())
        arguments_[std::string(operand->argument)] = operands_.front();
    } else if (action_ == "void") {
      if (from_.empty() != to_.empty() || (from_.empty() && operands_.empty())) {
        return Error{"void takes the matches' ids, or both --from and --to"};
      }
      arguments_["ids"] = operands_;
    } else if (!operands_.empty()) {
      return Error{fmt::format("{} takes nothing but options; to write a file, use -o", action_)};
    }
    if (action_ == "rebuild") {
      const auto settings = parameters_.given_settings();
      TEAMSKILL_TRY(settings);
      arguments_["settings"] = *settings;
      add_text("model", model_);
      add_text("preset", parameters_.preset);
    }
    add_text("reason", reason_);
    add_text("from", from_);
    add_text("to", to_);
    add_text("season", season_);
    if (dry_run_) arguments_["dry_run"] = true;
    if (full_) arguments_["full"] = true;
    if (pull_) arguments_["pull"] = *pull_;
    if (widen_) arguments_["widen"] = *widen_;
    if (limit_) arguments_["limit"] = *limit_;
    return {};
  }

  Status run() override {
    auto client = HttpClient::open(url_);
    TEAMSKILL_TRY(client);
    if (action_ == "correct" || action_ == "import")
      TEAMSKILL_TRY(check_not_an_input(output_, operands_));
    auto output = OutputFile::create(output_);
    TEAMSKILL_TRY(output);
    const auto reply = send(*client, *output);
    TEAMSKILL_TRY(reply);
    if (!reply->ok()) return Error{reply->problem()};
    output->write(reply->body);
    return output->finish();
  }

 private:
  void add_text(const std::string& key, const std::string& text) {
    if (!text.empty()) arguments_[key] = text;
  }

  Result<HttpReply> send(HttpClient& client, OutputFile& output) const {
    const std::string target = pool_target(pool_, "/admin/" + action_);
    std::string head = json_text(arguments_) + '\n';
    if (action_ == "correct" || action_ == "import") {
      const std::string& path = operands_.front();
      auto file = open_file(path);
      if (!file) return unreadable(path, file.error());
      if (action_ == "correct") {
        const auto events = read_corrections(std::move(*file), path);
        if (!events) return unreadable(path, events.error());
        return client.post(target, json_lines_type, head + *events);
      }
      const auto text = as_text(std::move(*file));
      if (!text) return unreadable(path, text.error());
      return client.upload(target, json_lines_type, [&](std::string& chunk) {
        chunk = std::exchange(head, {});
        const Status read = append_piece(**text, chunk);
        return read ? read : unreadable(path, read.error());
      });
    }
    return client.download(target, json_type, head, [&](std::string_view bytes) {
      return output.write(bytes) ? Status() : output.finish();
    });
  }

  std::string action_;
  std::vector<std::string> operands_;
  std::string url_ = "http://127.0.0.1:8080";
  std::string pool_{embedded_pool_name};
  std::string reason_;
  bool dry_run_ = false;
  std::string from_;
  std::string to_;
  std::string model_;
  PoolOptions parameters_;
  bool full_ = false;
  std::string season_;
  std::optional<double> pull_;
  std::optional<double> widen_;
  std::optional<std::uint64_t> limit_;
  std::string output_ = "-";

  Json arguments_ = Json::object();
};

}  // namespace

std::unique_ptr<Command> make_admin_command() { return std::make_unique<AdminCommand>(); }

}  // namespace teamskill
