#include "stream/formats/json_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <string_view>

#include "sharding/short_text.h"

namespace teamskill {
namespace {

constexpr std::size_t pointer_steps_max = 16;

// The keys of an RFC 6901 pointer.
Result<std::vector<std::string>> split_pointer(std::string_view pointer) {
  const Error not_a_pointer{
      fmt::format("{} is not a JSON pointer, such as \"/match/id\"", in_quotes(pointer))};
  if (!pointer.empty() && pointer.front() != '/') return not_a_pointer;
  std::vector<std::string> steps;
  for (std::size_t i = 0; i < pointer.size(); ++i) {
    if (pointer[i] == '/') {
      steps.emplace_back();
    } else if (pointer[i] != '~') {
      steps.back() += pointer[i];
    } else {
      const std::string_view escaped = std::string_view(pointer).substr(++i, 1);
      if (escaped != "0" && escaped != "1") return not_a_pointer;
      steps.back() += escaped == "0" ? '~' : '/';
    }
  }
  if (steps.size() > pointer_steps_max) return not_a_pointer;
  return steps;
}

JsonNode& child_of(JsonNode& parent, const std::string& key) {
  const auto known = std::ranges::find(parent.children, key, &JsonNode::key);
  if (known != parent.children.end()) return *known;
  JsonNode& child = parent.children.emplace_back();
  child.key = key;
  child.key_word = first_word(key);
  child.path = fmt::format("{}.{}", parent.path, key);
  if (std::ranges::all_of(key, is_digit)) {
    std::from_chars(key.data(), key.data() + key.size(), child.position);
  }
  return child;
}

Status add(JsonNode& root, const std::vector<std::string>& steps, const Binding& binding) {
  const Error overlap{fmt::format("{} overlaps another field's place", in_quotes(binding.place))};
  JsonNode* node = &root;
  for (const std::string& step : steps) {
    if (!node->bindings.empty()) return overlap;
    JsonNode& child = child_of(*node, step);
    if (node->children.size() > JsonNode::children_max) {
      return Error{
          fmt::format("at most {} keys of one object can be read", JsonNode::children_max)};
    }
    node = &child;
  }
  node->bindings.push_back(binding);
  const auto nests = [](const Binding& other) { return other.field >= Field::teams; };
  const bool shared = node->bindings.size() > 1 && std::ranges::any_of(node->bindings, nests);
  if (shared || !node->children.empty()) return overlap;
  return {};
}

}  // namespace

Result<JsonPlan> JsonPlan::create(const FieldPlaces& mapping,
                                  const std::vector<std::string>& tags) {
  JsonPlan plan;
  plan.own_format = mapping.empty();
  Result<Layout> layout = Layout::create(plan.own_format ? own_event_format() : mapping, false);
  TEAMSKILL_TRY(layout);
  plan.layout = std::move(*layout);

  for (const Binding& binding : plan.layout.bindings) {
    const Result<std::vector<std::string>> steps = split_pointer(binding.place);
    TEAMSKILL_TRY(steps);
    JsonNode& nested = binding.scope == Scope::team ? plan.team : plan.player;
    TEAMSKILL_TRY(add(binding.scope == Scope::event ? plan.event : nested, *steps, binding));
  }
  for (const std::string& tag : tags) {
    if (mapping.contains("tags." + tag)) continue;
    TEAMSKILL_TRY(add(plan.event, {"tags", tag},
                      {.place = "/tags/" + tag, .field = Field::tag, .name = tag}));
  }
  return plan;
}

}  // namespace teamskill
