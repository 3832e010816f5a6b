#include "stream/formats/utf8.h"

#include <simdjson.h>

namespace teamskill {

bool is_utf8(std::string_view text) noexcept {
  return text.empty() || simdjson::validate_utf8(text.data(), text.size());
}

}  // namespace teamskill
