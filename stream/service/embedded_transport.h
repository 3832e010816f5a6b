#pragma once

#include <memory>

#include "stream/service/inbox.h"
#include "stream/storage/local_logs.h"
#include "stream/storage/transport.h"

namespace teamskill {

// Input from an inbox, the journal and the names in local files, and no output topics.
[[nodiscard]] std::unique_ptr<Transport> make_embedded_transport(Inbox& inbox,
                                                                 std::unique_ptr<LocalLogs> logs);

}  // namespace teamskill
