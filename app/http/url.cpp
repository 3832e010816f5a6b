#include "app/http/url.h"

#include <algorithm>
#include <charconv>
#include <utility>

namespace teamskill {
namespace {

bool is_unreserved(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '-' ||
         c == '.' || c == '_' || c == '~';
}

// `plus` is what a plus sign stands for: itself in a path, and a space in a query.
Result<std::string> percent_decode(std::string_view text, char plus) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '%') {
      decoded += text[at] == '+' ? plus : text[at];
      continue;
    }
    const char* digits = text.data() + at + 1;
    unsigned char byte = 0;
    if (text.size() - at < 3 || std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2) {
      return Error{"the URL has a % without two hexadecimal digits: write a percent sign as %25"};
    }
    decoded += static_cast<char>(byte);
    at += 2;
  }
  return decoded;
}

// Removes and returns what stands before the first separator, or everything if there is none.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

}  // namespace

std::string percent_encode(std::string_view text) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string encoded;
  for (const char c : text) {
    if (is_unreserved(c)) {
      encoded += c;
    } else {
      const auto byte = static_cast<unsigned char>(c);
      encoded += {'%', digits[byte >> 4], digits[byte & 15]};
    }
  }
  return encoded;
}

std::string pool_target(std::string_view pool, std::string_view rest) {
  return "/v1/pools/" + percent_encode(pool) + std::string(rest);
}

Result<RequestTarget> parse_target(std::string_view raw) {
  if (!raw.starts_with('/')) return Error{"the request target must start with /"};
  RequestTarget target;
  for (std::string_view path = take_until(raw, '?').substr(1); !path.empty();) {
    Result<std::string> segment = percent_decode(take_until(path, '/'), '+');
    TEAMSKILL_TRY(segment);
    target.segments.push_back(std::move(*segment));
  }
  while (!raw.empty()) {
    std::string_view pair = take_until(raw, '&');
    if (pair.empty()) continue;
    Result<std::string> key = percent_decode(take_until(pair, '='), ' ');
    TEAMSKILL_TRY(key);
    Result<std::string> value = percent_decode(pair, ' ');
    TEAMSKILL_TRY(value);
    target.query[std::move(*key)] = std::move(*value);
  }
  return target;
}

}  // namespace teamskill
