#include "stream/formats/event_parser.h"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <string>

#include "sharding/short_text.h"
#include "stream/formats/json_scalar.h"
#include "stream/formats/reasons.h"

namespace teamskill {
namespace {

namespace json = simdjson::ondemand;

static_assert(event_padding_bytes >= simdjson::SIMDJSON_PADDING);

constexpr std::size_t depth_max = 64;

// Reads one event into a draft along a plan. A method returns false only for broken JSON. Any other
// fault is noted and the walk goes on, to find the match's id and any breakage further on.
class EventWalker {
 public:
  EventWalker(const JsonPlan& plan, const Spelling& spelling, MatchBuilder& builder)
      : plan_(plan),
        spelling_(spelling),
        builder_(builder),
        draft_(builder.draft()),
        parser_(parser_of_this_thread()) {}

  bool read(std::size_t event, const char* padded, EventShape* shape) {
    const std::string_view bytes = builder_.batch().events[event].bytes;
    original_ = bytes.data();
    parsed_ = latest_ = padded;
    shape_ = shape;
    if (shape_ != nullptr) shape_->begin(padded);
    const bool sound = walk_event(bytes);
    if (depth_ > depth_max) {
      builder_.reject(event, reason::oversized,
                      fmt::format("the event nests deeper than {} levels", depth_max));
    } else if (!sound) {
      builder_.reject(event, reason::malformed, describe_breakage(bytes));
    } else if (!fault_.empty()) {
      builder_.reject(event, reason::invalid, fault_);
    } else if (shape_ != nullptr) {
      shape_->end(padded + bytes.size());
    }
    return sound && fault_.empty();
  }

 private:
  static json::parser& parser_of_this_thread() {
    thread_local json::parser parser;
    return parser;
  }

  std::string describe_breakage(std::string_view bytes) const {
    switch (error_) {
      case simdjson::EMPTY:
        return "the event is empty";
      case simdjson::UTF8_ERROR:
        return "the event is not valid UTF-8";
      case simdjson::TRAILING_CONTENT:
        return "not valid JSON: more follows the event's closing brace";
      case simdjson::INCORRECT_TYPE:
        return fmt::format("an event must be a JSON object, not {}", in_quotes(bytes));
      case simdjson::UNCLOSED_STRING:
      case simdjson::INCOMPLETE_ARRAY_OR_OBJECT:
        return "not valid JSON: it is cut short, or a quote or bracket is unmatched";
      case simdjson::UNESCAPED_CHARS:
      case simdjson::STRING_ERROR:
        return "not valid JSON: a string holds a control character or a bad escape";
      default:
        return fmt::format("not valid JSON near {}",
                           in_quotes(bytes.substr(static_cast<std::size_t>(latest_ - parsed_))));
    }
  }

  bool ok(simdjson::error_code error) {
    if (error != simdjson::SUCCESS) error_ = error;
    return error == simdjson::SUCCESS;
  }

  bool walk_event(std::string_view bytes) {
    if (bytes.empty()) return ok(simdjson::EMPTY);
    has_escapes_ = bytes.contains('\\');

    json::document document;
    json::object root;
    if (!ok(parser_.iterate(parsed_, bytes.size(), bytes.size() + event_padding_bytes)
                .get(document)) ||
        !ok(document.get_object().get(root)) || !walk_object(root, plan_.event)) {
      return false;
    }
    const bool at_end = document.current_location().error() == simdjson::OUT_OF_BOUNDS;
    return at_end || ok(simdjson::TRAILING_CONTENT);
  }

  static char first_byte(json::value& value) { return *value.raw_json_token().data(); }
  static bool is_container(char first) { return first == '{' || first == '['; }

  // Views point into the event as the batch holds it, not into the copy that was parsed.
  std::string_view lasting(const char* begin, const char* end) const {
    return {original_ + (begin - parsed_), static_cast<std::size_t>(end - begin)};
  }

  [[gnu::always_inline]] bool read_scalar(json::value& value, JsonScalar& scalar) {
    const std::string_view token = value.raw_json_token();
    const char* const begin = token.data();
    // An unclosed list can lead to a comma just past the event, where the token has no true size.
    if (*begin == ',') return false;
    const char* end = begin + token.size();
    while (end > begin && is_space(end[-1])) --end;
    if (shape_ != nullptr) shape_->note_value(begin, end);
    if (*begin != '"') {
      scalar.text = lasting(begin, end);
      scalar.kind = kind_of_bare(scalar.text);
      return scalar.kind != JsonKind::broken;
    }
    scalar.kind = JsonKind::string;
    if (has_escapes_ && token.contains('\\')) [[unlikely]] {
      std::string_view text;
      if (!ok(value.get_string().get(text))) return false;
      scalar.text = builder_.keep(text);
      return true;
    }
    scalar.text = lasting(begin + 1, end - 1);
    return ok(value.get_raw_json_string().error());
  }

  template <typename Visit>
  [[gnu::always_inline]] bool for_each_member(json::object& object, const Visit& visit) {
    if (++depth_ > depth_max) return false;
    for (auto member : object) {
      if (!ok(member.error())) return false;
      json::field& field = member.value_unsafe();
      const char* const begin = field.key().raw();
      // Only a colon and spaces lie between a key's closing quote and its value.
      const char* close = field.value().raw_json_token().data() - 2;
      while (*close != '"') --close;
      latest_ = begin - 1;
      std::string_view key = lasting(begin, close);
      if (has_escapes_ && key.contains('\\')) [[unlikely]] {
        if (!ok(field.unescaped_key().get(key))) return false;
        key = builder_.keep(key);
      }
      if (!visit(key, field.value())) return false;
    }
    --depth_;
    return true;
  }

  template <typename Visit>
  [[gnu::always_inline]] bool for_each_member(json::value& value, const Visit& visit) {
    json::object object;
    return ok(value.get_object().get(object)) && for_each_member(object, visit);
  }

  template <typename Visit>
  [[gnu::always_inline]] bool for_each_element(json::value& value, const Visit& visit) {
    json::array array;
    if (++depth_ > depth_max || !ok(value.get_array().get(array))) return false;
    std::size_t position = 0;
    for (auto element : array) {
      if (!ok(element.error()) || !visit(position++, element.value_unsafe())) return false;
    }
    --depth_;
    return true;
  }

  // Checks a value that nothing reads.
  bool skip(json::value& value) {
    const auto skip_inner = [&](auto /*key*/, json::value& inner) { return skip(inner); };
    if (first_byte(value) == '{') return for_each_member(value, skip_inner);
    if (first_byte(value) == '[') return for_each_element(value, skip_inner);
    JsonScalar unused;
    return read_scalar(value, unused);
  }

  [[gnu::cold]] void complain(const JsonNode& node, std::string_view fault) {
    if (!fault_.empty()) return;
    std::string path;
    if (teams_node_ != nullptr) path += fmt::format("{}[{}]", teams_node_->path, team_);
    if (players_node_ != nullptr) path += fmt::format("{}[{}]", players_node_->path, player_);
    path += node.path;
    fault_ = fmt::format("{}{}", std::string_view(path).substr(path.starts_with('.')), fault);
  }

  [[gnu::cold]] void complain_of_value(const JsonNode& node, std::string_view key,
                                       std::string_view expected, const JsonScalar& scalar) {
    const std::string quoted = in_quotes(scalar.text);
    const std::string_view bare = std::string_view(quoted).substr(1, quoted.size() - 2);
    complain(node, fmt::format("{} must be {}, not {}", key.empty() ? "" : "." + in_quotes(key),
                               expected, scalar.kind == JsonKind::string ? quoted : bare));
  }

  // For a value of the wrong shape, which may yet be null and so absent.
  [[gnu::cold]] bool skip_misfit(json::value& value, const JsonNode& node, std::string_view shape) {
    if (first_byte(value) == 'n') return trimmed(value.raw_json_token()) == "null";
    complain(node, fmt::format(" must be {}", shape));
    return skip(value);
  }

  bool walk_object(json::object& object, const JsonNode& node) {
    std::uint64_t seen = 0;
    return for_each_member(object, [&](std::string_view key, json::value& value) {
      const std::uint64_t word = first_word(key);
      std::uint64_t bit = 1;
      for (const JsonNode& child : node.children) {
        if (child.key_word == word && child.key.size() == key.size() &&
            (key.size() <= sizeof word || child.key == key)) {
          if ((seen & bit) != 0) complain(child, " is given twice");
          seen |= bit;
          return walk(value, child);
        }
        bit <<= 1;
      }
      return skip(value);
    });
  }

  bool walk_children(json::value& value, const JsonNode& node) {
    if (first_byte(value) == '{') {
      json::object object;
      return ok(value.get_object().get(object)) && walk_object(object, node);
    }
    const auto has_position = [](const JsonNode& child) {
      return child.position != JsonNode::no_position;
    };
    if (first_byte(value) == '[' && std::ranges::any_of(node.children, has_position)) {
      return for_each_element(value, [&](std::size_t position, json::value& element) {
        const auto child = std::ranges::find(node.children, position, &JsonNode::position);
        return child == node.children.end() ? skip(element) : walk(element, *child);
      });
    }
    // Which tags are wanted must not decide which events are accepted.
    if (node.path == ".tags") return skip(value);
    return skip_misfit(value, node, "an object");
  }

  [[gnu::always_inline]] bool walk(json::value& value, const JsonNode& node) {
    if (node.bindings.empty()) return walk_children(value, node);
    const Binding& first = node.bindings.front();
    if (first.field == Field::players) return walk_players(value, node, team_of(first));
    if (first.field == Field::teams) return walk_teams(value, node);
    if (first.field == Field::stats) return walk_stats(value, node);
    if (is_container(first_byte(value))) {
      return first.field == Field::tag ? skip(value) : skip_misfit(value, node, "a single value");
    }
    JsonScalar scalar;
    if (!read_scalar(value, scalar)) return false;
    for (const Binding& binding : node.bindings) {
      set(node, {binding.field, team_of(binding), binding.name}, scalar);
    }
    return true;
  }

  std::size_t team_of(const Binding& binding) const {
    return binding.team == Binding::current_team ? draft_.teams.size() - 1 : binding.team;
  }

  [[gnu::always_inline]] void set(const JsonNode& node, const Target& target,
                                  const JsonScalar& scalar) {
    if (shape_ != nullptr) shape_->note_use(target);
    const char* const expected = set_from_json(draft_, target, scalar, spelling_);
    if (expected == nullptr) return;
    const bool in_stats = !node.bindings.empty() && node.bindings.front().field == Field::stats;
    complain_of_value(node, in_stats ? target.name : "", expected, scalar);
  }

  bool walk_teams(json::value& value, const JsonNode& node) {
    const auto walk_team = [&](std::string_view name, json::value& team) {
      teams_node_ = &node;
      team_ = draft_.teams.size();
      plan_.layout.add_team(draft_).name = name;
      if (shape_ != nullptr) shape_->note_team(name);
      const bool sound = walk(team, plan_.team);
      teams_node_ = nullptr;
      return sound;
    };
    if (first_byte(value) == '[') {
      return for_each_element(
          value, [&](std::size_t /*position*/, json::value& team) { return walk_team({}, team); });
    }
    if (first_byte(value) == '{' && !plan_.own_format) return for_each_member(value, walk_team);
    return skip_misfit(value, node, "a list");
  }

  bool walk_players(json::value& value, const JsonNode& node, std::size_t team) {
    const auto walk_player = [&](std::size_t position, json::value& player) {
      draft_.add_player(team);
      if (shape_ != nullptr) shape_->note_player(team);
      players_node_ = &node;
      player_ = position;
      const bool sound =
          is_container(first_byte(player)) ? walk(player, plan_.player) : read_id(player);
      players_node_ = nullptr;
      return sound;
    };
    if (first_byte(value) == '[') return for_each_element(value, walk_player);
    if (plan_.own_format || first_byte(value) == 'n') return skip_misfit(value, node, "a list");
    return walk_player(0, value);
  }

  [[gnu::always_inline]] bool read_id(json::value& player) {
    JsonScalar id;
    if (!read_scalar(player, id)) return false;
    set(plan_.player, {.field = Field::player}, id);
    return true;
  }

  bool walk_stats(json::value& value, const JsonNode& node) {
    if (first_byte(value) != '{') return skip_misfit(value, node, "an object");
    return for_each_member(value, [&](std::string_view name, json::value& number) {
      if (is_container(first_byte(number))) return skip_misfit(number, node, "numbers by name");
      JsonScalar scalar;
      if (!read_scalar(number, scalar)) return false;
      set(node, {.field = Field::stat, .name = name}, scalar);
      return true;
    });
  }

  const JsonPlan& plan_;
  const Spelling& spelling_;
  MatchBuilder& builder_;
  MatchDraft& draft_;
  json::parser& parser_;

  const char* original_ = nullptr;
  const char* parsed_ = nullptr;
  EventShape* shape_ = nullptr;
  bool has_escapes_ = false;  // Without any, every string can be used where it lies.
  std::size_t depth_ = 0;

  // Where the walk is, for messages.
  const char* latest_ = nullptr;
  const JsonNode* teams_node_ = nullptr;
  const JsonNode* players_node_ = nullptr;
  std::size_t team_ = 0;
  std::size_t player_ = 0;

  simdjson::error_code error_ = simdjson::TAPE_ERROR;
  std::string fault_;
};

}  // namespace

bool parse_event(const JsonPlan& plan, const Spelling& spelling, MatchBuilder& builder,
                 std::size_t event, const char* padded, EventShape* shape) {
  return EventWalker(plan, spelling, builder).read(event, padded, shape);
}

}  // namespace teamskill
