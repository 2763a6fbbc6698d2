// UTC, in the years 0 to 9999. Times are in seconds since 1970.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tfaas {

// Nothing if there is no such moment.
std::optional<int64_t> unix_s_of(int year, int month, int day, int hour, int minute, int second);

// RFC 3339, both.
std::string format_time(int64_t time_s);
std::optional<int64_t> parse_time(std::string_view text);

}  // namespace tfaas
