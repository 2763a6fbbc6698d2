#include "host/store_gate.h"

#include <gtest/gtest.h>

#include <vector>

namespace tfaas::host {
namespace {

TEST(StoreGateTest, HoldsWhatItsAccessForbidsAndAllThatFollows) {
  std::vector<uint64_t> passed;
  StoreGate gate([&](const proto::StoreRequest& request) { passed.push_back(request.id()); });
  for (const uint64_t id : {1, 2, 3}) {
    proto::StoreRequest request;
    request.set_id(id);
    request.set_get("name");
    if (id == 2) request.mutable_commit()->add_deletes("name");
    gate.submit(request);
  }
  EXPECT_TRUE(passed.empty());
  gate.allow(StoreAccess::kReads);
  EXPECT_EQ(passed, std::vector<uint64_t>{1});
  EXPECT_TRUE(gate.is_holding());
  gate.allow(StoreAccess::kAll);
  EXPECT_EQ(passed, (std::vector<uint64_t>{1, 2, 3}));
  EXPECT_FALSE(gate.is_holding());
}

TEST(StoreGateTest, LetsReadsPassAnEmptyCommitThatWaits) {
  std::vector<uint64_t> passed;
  StoreGate gate([&](const proto::StoreRequest& request) { passed.push_back(request.id()); });
  gate.allow(StoreAccess::kReads);
  proto::StoreRequest request;
  request.set_id(1);
  request.mutable_commit();
  gate.submit(request);
  request.set_id(2);
  request.set_get("name");
  gate.submit(request);
  EXPECT_EQ(passed, std::vector<uint64_t>{2});
  gate.allow(StoreAccess::kAll);
  EXPECT_EQ(passed, (std::vector<uint64_t>{2, 1}));
}

}  // namespace
}  // namespace tfaas::host
