#include "host/admission.h"

#include <gtest/gtest.h>

namespace tfaas::host {
namespace {

bool is_open_to_all(const std::string& listen) {
  return read_admission("no such folder", {.listen = Address::parse(listen)}).has_others();
}

TEST(HostAdmissionTest, IsOpenToAllOnLoopbackAlone) {
  for (const char* address : {"127.0.0.1:1", "127.9.9.9:1", "[::1]:1"}) EXPECT_TRUE(is_open_to_all(address)) << address;
  for (const char* address : {"0.0.0.0:1", "[::]:1", "192.0.2.127:1", "[127::1]:1", "[::ffff:192.0.2.1]:1"}) {
    EXPECT_FALSE(is_open_to_all(address)) << address;
  }
}

}  // namespace
}  // namespace tfaas::host
