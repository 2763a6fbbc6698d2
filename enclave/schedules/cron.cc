#include "enclave/schedules/cron.h"

namespace tfaas {
namespace {

bool has_bit(uint64_t bits, uint64_t index) { return ((bits >> index) & 1U) != 0; }

bool is_due(const proto::Cron& cron, Minute minute) {
  const auto midnight = std::chrono::floor<std::chrono::days>(minute);
  const auto of_day = static_cast<uint64_t>((minute - midnight).count());
  if (!has_bit(cron.minutes(), of_day % 60) || !has_bit(cron.hours(), of_day / 60)) return false;
  const std::chrono::year_month_day date(midnight);
  const unsigned day(date.day());
  const unsigned last_day((date.year() / date.month() / std::chrono::last).day());
  const bool is_day = has_bit(cron.days(), day) || has_bit(cron.days_before_last(), last_day - day);
  const bool is_weekday = has_bit(cron.weekdays(), std::chrono::weekday(midnight).c_encoding());
  return has_bit(cron.months(), unsigned(date.month())) &&
         (cron.takes_either_day() ? is_day || is_weekday : is_day && is_weekday);
}

}  // namespace

std::optional<Minute> last_due(const proto::Cron& cron, Minute after, Minute until) {
  for (Minute minute = until; minute > after; minute -= std::chrono::minutes(1)) {
    if (is_due(cron, minute)) return minute;
  }
  return std::nullopt;
}

}  // namespace tfaas
