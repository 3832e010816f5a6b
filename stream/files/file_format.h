// How one file's text divides into events, and how those are decoded.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ratings/result.h"
#include "stream/batch.h"
#include "stream/formats/input_config.h"

namespace teamskill {

class MatchBuilder;

// `cut` is the serial step and is kept short. Any thread may call the const methods.
class FileFormat {
 public:
  // Judges by the start of a file, and takes any header off it.
  static Result<std::shared_ptr<FileFormat>> detect(std::string_view& head, std::string_view path,
                                                    const InputConfig& config);
  virtual ~FileFormat() = default;

  virtual std::string description() const = 0;
  virtual bool is_json() const = 0;
  virtual char newline() const { return '\n'; }
  // Whether an event can be passed over by skipping to the end of the line.
  virtual bool one_event_a_line() const = 0;

  struct Cut {
    std::size_t size = 0;           // Of the whole events at the start of the text.
    std::optional<Error> damage{};  // What follows them, if it puts an end to the file.
  };
  // Each call's text starts where the last cut ended. A format that can only find the cut by
  // finding every event adds them to `events` here, and not in `split`.
  virtual Cut cut(std::string_view text, bool at_end, std::vector<RawEvent>& events) = 0;
  // Completes the events of a cut, placed by their line within it from 0. Returns its line count.
  virtual std::int64_t split(std::string_view text, std::vector<RawEvent>& events) const = 0;

  // Decodes the builder's events from `first` to before `last`. False if some of them cannot be
  // read until `date_order` is set.
  virtual bool decode(MatchBuilder& builder, std::size_t first, std::size_t last) const = 0;
  virtual DateOrder date_order_shown(std::string_view /*event*/) const {
    return DateOrder::unknown;
  }

  std::atomic<DateOrder> date_order = DateOrder::unknown;
};

std::shared_ptr<FileFormat> make_json_lines_format(const InputConfig& config);
// An array of events, or events that follow one another over any number of lines.
std::shared_ptr<FileFormat> make_json_document_format(const InputConfig& config);
Result<std::shared_ptr<FileFormat>> make_csv_format(std::string_view& head,
                                                    const InputConfig& config);

}  // namespace teamskill
