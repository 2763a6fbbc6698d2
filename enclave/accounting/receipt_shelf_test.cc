#include "enclave/accounting/receipt_shelf.h"

#include <gtest/gtest.h>

namespace tfaas {
namespace {

// False if there was no room.
bool shelve(ReceiptShelf& shelf, const std::string& function_id, const std::string& ticket, Time now) {
  const auto room = std::make_shared<Reservation>();
  room->draw_on(shelf.allowance_of(function_id, now));
  if (!room->resize(kMiB)) return false;
  shelf.put(ticket, "of " + ticket, room, now);
  return true;
}

TEST(ReceiptShelf, RefusesAFloodAndLosesNothingToIt) {
  ReceiptShelf shelf;
  const Time now;
  ASSERT_TRUE(shelve(shelf, "ann/score", "first", now));
  int count = 0;
  while (count < 100 && shelve(shelf, "eve/flood", std::to_string(count), now)) ++count;
  EXPECT_LE(count, 22);
  EXPECT_TRUE(shelve(shelf, "eve/other", "second", now));
  EXPECT_TRUE(shelve(shelf, "ann/score", "third", now));
  EXPECT_EQ(shelf.take("first", now), "of first");
  EXPECT_EQ(shelf.take("first", now), std::nullopt);

  const Time later = now + ReceiptShelf::kKeptFor;
  EXPECT_TRUE(shelve(shelf, "eve/flood", "later", later));
  EXPECT_EQ(shelf.take("third", later), std::nullopt);
}

}  // namespace
}  // namespace tfaas
