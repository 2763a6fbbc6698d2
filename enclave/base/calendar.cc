#include "enclave/base/calendar.h"

#include <algorithm>
#include <chrono>

namespace tfaas {
namespace {

constexpr std::string_view kTimeShape = "0000-00-00T00:00:00";

// Each 0 stands for any digit.
bool has_shape(std::string_view text, std::string_view shape) {
  return std::ranges::equal(text, shape,
                            [](char c, char wanted) { return wanted == '0' ? c >= '0' && c <= '9' : c == wanted; });
}

int number_at(std::string_view text, size_t offset, size_t length = 2) {
  int number = 0;
  for (const char digit : text.substr(offset, length)) number = (10 * number) + (digit - '0');
  return number;
}

std::optional<int64_t> parse_offset_s(std::string_view zone) {
  if (zone == "Z") return 0;
  if (!has_shape(zone, "+00:00") && !has_shape(zone, "-00:00")) return std::nullopt;
  const std::optional<int64_t> size_s = unix_s_of(1970, 1, 1, number_at(zone, 1), number_at(zone, 4), 0);
  return size_s && zone[0] == '-' ? -*size_s : size_s;
}

}  // namespace

std::optional<int64_t> unix_s_of(int year, int month, int day, int hour, int minute, int second) {
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  if (!date.ok() || hour > 23 || minute > 59 || second > 59) return std::nullopt;
  const int64_t days = std::chrono::sys_days(date).time_since_epoch().count();
  return (((((days * 24) + hour) * 60) + minute) * 60) + second;
}

std::string format_time(int64_t time_s) {
  const std::chrono::sys_seconds time{std::chrono::seconds(time_s)};
  const auto midnight = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(midnight);
  const std::chrono::hh_mm_ss clock(time - midnight);
  const auto padded = [](int64_t number, int64_t limit = 100) { return std::to_string(limit + number).substr(1); };
  return padded(static_cast<int>(date.year()), 10'000) + "-" + padded(static_cast<unsigned>(date.month())) + "-" +
         padded(static_cast<unsigned>(date.day())) + "T" + padded(clock.hours().count()) + ":" +
         padded(clock.minutes().count()) + ":" + padded(clock.seconds().count()) + "Z";
}

std::optional<int64_t> parse_time(std::string_view text) {
  if (!has_shape(text.substr(0, kTimeShape.size()), kTimeShape)) return std::nullopt;
  std::string_view zone = text.substr(kTimeShape.size());
  if (has_shape(zone.substr(0, 2), ".0"))
    zone.remove_prefix(std::min(zone.find_first_not_of("0123456789", 1), zone.size()));
  const std::optional<int64_t> offset_s = parse_offset_s(zone);
  const std::optional<int64_t> local_s = unix_s_of(number_at(text, 0, 4), number_at(text, 5), number_at(text, 8),
                                                   number_at(text, 11), number_at(text, 14), number_at(text, 17));
  return local_s && offset_s ? std::optional(*local_s - *offset_s) : std::nullopt;
}

}  // namespace tfaas
