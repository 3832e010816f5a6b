#pragma once

#include <concepts>
#include <string>
#include <string_view>

#include "app/http/message.h"
#include "stream/records/text_buffer.h"
#include "stream/records/values.h"

namespace teamskill {

// Writes a response that is one JSON object, minding the commas. Records go in as their own writers
// print them, which a document tree would not allow.
class JsonWriter {
 public:
  JsonWriter() { out_.append('{'); }

  // Where to write the next element of an array, or the value of the last key.
  TextBuffer& next() {
    if (const char last = out_.view().back(); last != '{' && last != '[' && last != ':') {
      out_.append(',');
    }
    return out_;
  }
  JsonWriter& key(std::string_view name) {
    append_json_string(next(), name);
    return put(':');
  }

  template <typename Value>
  JsonWriter& value(const Value& value) {
    if constexpr (std::same_as<Value, bool>) {
      next().append(value ? "true" : "false");
    } else if constexpr (std::same_as<Value, std::nullptr_t>) {
      next().append("null");
    } else if constexpr (std::unsigned_integral<Value>) {
      append_integer(next(), value);
    } else if constexpr (std::floating_point<Value>) {
      append_number(next(), value);
    } else {
      append_json_string(next(), value);
    }
    return *this;
  }
  template <typename Value>
  JsonWriter& field(std::string_view name, const Value& content) {
    return key(name).value(content);
  }
  // Null if the text is empty.
  JsonWriter& optional_field(std::string_view name, std::string_view text) {
    return text.empty() ? field(name, nullptr) : field(name, text);
  }
  JsonWriter& time_field(std::string_view name, TimeMs time) {
    append_json_time(key(name).next(), time);
    return *this;
  }

  JsonWriter& begin_object() {
    next();
    return put('{');
  }
  JsonWriter& end_object() { return put('}'); }
  JsonWriter& begin_array(std::string_view name) { return key(name).put('['); }
  JsonWriter& end_array() { return put(']'); }
  // Takes the end off the object just written, so that fields can be added to it.
  JsonWriter& reopen_object() {
    out_.keep(out_.room(0) - 1);
    return *this;
  }
  // Empties the response, for a record that is to be the whole of it; reopen that before `finish`.
  TextBuffer& replace() {
    out_.clear();
    return out_;
  }

  Response finish(int status = 200) {
    out_.append("}\n");
    return {.status = status, .body = std::string(out_.view())};
  }

 private:
  JsonWriter& put(char punctuation) {
    out_.append(punctuation);
    return *this;
  }

  TextBuffer out_;
};

}  // namespace teamskill
