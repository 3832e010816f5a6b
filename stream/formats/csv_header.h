// What the names in a CSV header say about its columns.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "stream/formats/input_config.h"

namespace teamskill {

// A column's name without its case, spaces and punctuation: "Home team" is "hometeam".
[[nodiscard]] std::string column_key(std::string_view name);

// The layout that these column keys suggest, with `given` laid over it; a field given as an empty
// name is left out. It may be incomplete, which Layout::create will then say.
[[nodiscard]] FieldPlaces guess_columns(const std::vector<std::string>& keys,
                                        const FieldPlaces& given);

}  // namespace teamskill
