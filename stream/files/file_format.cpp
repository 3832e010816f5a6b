#include "stream/files/file_format.h"

#include "stream/formats/words.h"

namespace teamskill {
namespace {

constexpr std::size_t npos = std::string_view::npos;

// An event that runs on to a second line, as pretty-printers write them. A first line that is only
// broken is followed by another event.
bool spans_lines(std::string_view text) {
  const std::size_t end = text.find('\n');
  if (end == npos) return false;
  const std::string_view first = trimmed(text.substr(0, end));
  if (first.ends_with('}') && !trimmed(text.substr(end)).starts_with(',')) return false;
  return first.ends_with('[') || !trimmed(text.substr(end)).starts_with('{');
}

}  // namespace

Result<std::shared_ptr<FileFormat>> FileFormat::detect(std::string_view& head,
                                                       std::string_view path,
                                                       const InputConfig& config) {
  const std::string_view text = trimmed(head);
  if (text.starts_with('[')) {
    const std::string_view inside = trimmed(text.substr(1));
    if (inside.starts_with('{') || inside.starts_with(']'))
      return make_json_document_format(config);
  }
  if (text.starts_with('{') && spans_lines(text)) return make_json_document_format(config);
  const std::string_view name = path.substr(path.rfind('/') + 1);
  const bool named_json = name.contains(".json") || name.contains(".ndjson");
  if (text.empty() || text.starts_with('{') || text.contains("\n{\"") || named_json) {
    return make_json_lines_format(config);
  }
  if (text.contains('\0')) {
    return Error{"it is not text; JSON Lines, JSON and CSV can be read, plain, gzip or zstd"};
  }
  return make_csv_format(head, config);
}

}  // namespace teamskill
