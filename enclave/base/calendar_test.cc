#include "enclave/base/calendar.h"

#include <gtest/gtest.h>

namespace tfaas {
namespace {

TEST(CalendarTest, ReadsAndWritesRfc3339) {
  EXPECT_EQ(format_time(951'827'696), "2000-02-29T12:34:56Z");
  EXPECT_EQ(format_time(-1), "1969-12-31T23:59:59Z");
  EXPECT_EQ(format_time(253'402'300'799), "9999-12-31T23:59:59Z");
  for (const char* text : {"2000-02-29T12:34:56Z", "2000-02-29T12:34:56.789Z", "2000-02-29T14:04:56+01:30",
                           "2000-02-28T23:34:56.1-13:00"}) {
    EXPECT_EQ(parse_time(text), 951'827'696) << text;
  }
}

TEST(CalendarTest, RefusesWhatIsNoTime) {
  for (const char* text :
       {"", "2000-02-29", "2001-02-29T00:00:00Z", "2000-13-01T00:00:00Z", "2000-01-01T24:00:00Z", "2000-01-01T00:00:00",
        "2000-01-01T00:00:00.Z", "2000-01-01T00:00:00.1", "2000-01-01T00:00:00+24:00", "2000-01-01T00:00:00Z "}) {
    EXPECT_EQ(parse_time(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace tfaas
