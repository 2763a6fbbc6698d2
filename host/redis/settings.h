#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "host/redis/client.h"

namespace tfaas::host::redis {

// Gives a warning for each setting under which a primary could lose a write that it has acknowledged. Gives nothing if
// one cannot be reached.
void check_settings(Client& client, const std::function<void(std::optional<std::vector<std::string>>)>& callback);

}  // namespace tfaas::host::redis
