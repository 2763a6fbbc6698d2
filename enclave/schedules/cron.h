#pragma once

#include <chrono>
#include <optional>

#include "tfaas/manifest.pb.h"

namespace tfaas {

using Minute = std::chrono::sys_time<std::chrono::minutes>;

// The last of its due times that is later than `after`, and no later than `until`. It tries each minute in turn.
std::optional<Minute> last_due(const proto::Cron& cron, Minute after, Minute until);

}  // namespace tfaas
