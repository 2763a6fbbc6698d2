#pragma once

#include <string_view>

#include "tfaas/boundary.pb.h"

namespace tfaas::host {

// For a host that only joins a realm. Prints the application for the command that started it, which takes it to the
// realm, and blocks until that has written a Grant to stdin and closed it.
proto::Handover carry_by_command(std::string_view application);

}  // namespace tfaas::host
