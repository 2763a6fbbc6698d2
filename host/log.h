#pragma once

#include <string_view>

namespace tfaas::host {

// One JSON line on stderr. The host has no tenant's data to put in it.
void log(std::string_view level, std::string_view message);

}  // namespace tfaas::host
