#include "host/log.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <ctime>
#include <tuple>

#include "boundary/json.h"

namespace tfaas::host {

void Log::write(std::string_view level, std::string_view message, Fields fields) const {
  const std::time_t now = std::time(nullptr);
  std::tm utc{};
  std::array<char, 32> time{};
  const size_t length = std::strftime(time.data(), time.size(), "%FT%TZ", gmtime_r(&now, &utc));
  std::string line = R"({"time":)" + boundary::json_string({time.data(), length}) + R"(,"level":)" +
                     boundary::json_string(level) + R"(,"message":)" + boundary::json_string(message);
  for (const auto& [name, value] : fields) line += "," + boundary::json_string(name) + ":" + std::to_string(value);
  line += "}\n";
  rotate_if_full();
  // Not through std::cerr, which would stay silent for good after one write to a full disk.
  std::ignore = ::write(STDERR_FILENO, line.data(), line.size());
}

void Log::rotate_if_full() const {
  struct stat status{};
  if (file_.empty() || fstat(STDERR_FILENO, &status) != 0 || status.st_size < kMaxFileBytes) return;
  std::ignore = rename(file_.c_str(), (file_.string() + ".1").c_str());
  const int fresh = open(file_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  if (fresh < 0) {
    std::ignore = ftruncate(STDERR_FILENO, 0);
    return;
  }
  dup2(fresh, STDERR_FILENO);
  close(fresh);
}

}  // namespace tfaas::host
