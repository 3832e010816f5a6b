#include "sharding/pages.h"

#include <sys/mman.h>

#include <memory>
#include <new>

#include "sharding/workers.h"

namespace teamskill {

Pages::Pages(std::size_t bytes) {
  // Rounding up from half a huge page wastes little, and covers the stripes of an index.
  const bool huge = bytes >= huge_page_bytes / 2;
  if (huge) bytes = (bytes + huge_page_bytes - 1) / huge_page_bytes * huge_page_bytes;
  std::size_t room = huge ? bytes + huge_page_bytes : bytes;
  void* mapping = mmap(nullptr, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  data_ = mapping_ = mapping;
  mapped_bytes_ = room;
  if (huge) madvise(std::align(huge_page_bytes, bytes, data_, room), bytes, MADV_HUGEPAGE);
}

void Pages::fetch(std::size_t bytes, Workers& workers) const {
  workers.for_each(bytes / huge_page_bytes,
                   [&](std::size_t page) { as<char>()[page * huge_page_bytes] = 0; });
}

Pages::~Pages() {
  if (mapping_ != nullptr) munmap(mapping_, mapped_bytes_);
}

}  // namespace teamskill
