#include "ratings/learners/draw_rate.h"

#include <array>
#include <cstring>

namespace teamskill {
namespace {

using Lesson = std::array<std::uint32_t, 2>;  // Whether it had two teams, and whether they drew.
static_assert(sizeof(Lesson) == DrawRate::lesson_bytes);

using Stored = std::array<std::uint64_t, 5>;
constexpr std::uint64_t stored_version = 1;

}  // namespace

void DrawRate::write_lessons(const Block& block) {
  for (const std::uint32_t index : block.matches) {
    const std::span<const Team> teams = block.list->teams_of(block.list->matches[index]);
    const bool counted = teams.size() == 2;
    const Lesson lesson = {counted, counted && teams[0].rank == teams[1].rank};
    std::memcpy(block.lessons + index * lesson_bytes, lesson.data(), lesson_bytes);
  }
}

void DrawRate::learn(std::span<const std::byte> lessons) {
  for (; lessons.size() >= lesson_bytes; lessons = lessons.subspan(lesson_bytes)) {
    Lesson lesson;
    std::memcpy(lesson.data(), lessons.data(), lesson_bytes);
    seen_.matches += lesson[0];
    seen_.draws += lesson[1];
  }
}

std::string DrawRate::learned() const {
  const Stored stored = {stored_version, settled_.matches, settled_.draws, seen_.matches,
                         seen_.draws};
  return {reinterpret_cast<const char*>(stored.data()), sizeof(stored)};
}

Status DrawRate::restore(std::string_view learned) {
  Stored stored = {stored_version};
  if (learned.size() == sizeof(stored)) {
    std::memcpy(stored.data(), learned.data(), sizeof(stored));
  } else if (!learned.empty()) {
    return Error{"the stored draw rate is damaged: it has the wrong length"};
  }
  if (stored[0] != stored_version) return Error{"the stored draw rate has an unknown version"};
  const Counts settled = {stored[1], stored[2]};
  const Counts seen = {stored[3], stored[4]};
  if (settled.draws > settled.matches || seen.draws > seen.matches ||
      settled.matches > seen.matches || settled.draws > seen.draws) {
    return Error{"the stored draw rate is damaged: its counts contradict each other"};
  }
  settled_ = settled;
  seen_ = seen;
  return {};
}

}  // namespace teamskill
