#include "host/log.h"

#include <array>
#include <ctime>
#include <iostream>

#include "boundary/json.h"

namespace tfaas::host {

void log(std::string_view level, std::string_view message) {
  const std::time_t now = std::time(nullptr);
  std::tm utc{};
  std::array<char, 32> time{};
  const size_t length = std::strftime(time.data(), time.size(), "%FT%TZ", gmtime_r(&now, &utc));
  std::cerr << R"({"time":)" + boundary::json_string({time.data(), length}) + R"(,"level":)" +
                   boundary::json_string(level) + R"(,"message":)" + boundary::json_string(message) + "}\n";
}

}  // namespace tfaas::host
