// One reading of a history from start to end, as the first three steps of a pipeline.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "ratings/result.h"
#include "stream/batch.h"
#include "stream/files/file_format.h"
#include "stream/files/spool.h"

namespace teamskill {

struct HistoryFile {
  // "results.csv:12", or with no line "results.csv".
  std::string name(std::int64_t line = 0) const;

  std::string path;
  bool is_pipe = false;
  std::uint64_t size = 0;
  std::shared_ptr<FileFormat> format{};  // From the latest pass that opened it.
};

// The steps run as those of PipelineEnds do. Once admitted, events are placed by file and line.
class Pass {
 public:
  virtual ~Pass() = default;
  virtual bool read(Batch& batch) = 0;
  virtual void decode(Batch& batch) const = 0;
  virtual Status admit(Batch& batch) = 0;
  // The share read so far. Only for the thread that reads.
  virtual double progress() const = 0;
};

// Reads the files as they are, one after another.
std::unique_ptr<Pass> make_file_pass(std::vector<HistoryFile>& files, const InputConfig& config);
// Reads what a pass over these files put in the spool.
std::unique_ptr<Pass> make_spool_pass(const Spool& spool, const std::vector<HistoryFile>& files,
                                      const InputConfig& config);

}  // namespace teamskill
