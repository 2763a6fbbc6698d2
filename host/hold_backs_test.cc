#include "host/hold_backs.h"

#include <gtest/gtest.h>

namespace tfaas::host {
namespace {

proto::HoldBack hold_back_of(const std::string& tag, uint64_t until_unix_ms, bool is_suspended) {
  proto::HoldBack hold_back;
  hold_back.set_tag(tag);
  hold_back.set_until_unix_ms(until_unix_ms);
  hold_back.set_is_suspended(is_suspended);
  return hold_back;
}

TEST(HoldBacksTest, KeepsTheLatestOfASuspensionThroughAFlood) {
  HoldBacks kept;
  kept.keep(hold_back_of("crasher", 1, false));
  kept.keep(hold_back_of("crasher", 2, true));
  for (size_t i = 0; i < HoldBacks::kMaxTags + 10; ++i) kept.keep(hold_back_of(std::to_string(i), 100 + i, false));

  proto::Start start;
  kept.add_to(start);
  std::map<std::string, uint64_t> until;
  for (const proto::HoldBack& each : start.hold_backs()) until[each.tag()] = each.until_unix_ms();
  EXPECT_EQ(until.size(), HoldBacks::kMaxTags);
  EXPECT_FALSE(until.contains("10"));
  EXPECT_TRUE(until.contains("11"));
  EXPECT_EQ(until["crasher"], 2U);
}

}  // namespace
}  // namespace tfaas::host
