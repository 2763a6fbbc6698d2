// The policy is a function of addresses: nothing here is dialled.
#include "host/egress_policy.h"

#include <gtest/gtest.h>

namespace tfaas::host {
namespace {

bool allows(const std::vector<std::string>& ranges, const std::string& ip) {
  const std::optional<Address> address = Address::parse(ip + ":443");
  if (!address) throw std::invalid_argument(ip);
  return EgressPolicy(ranges).allows(*address);
}

TEST(EgressPolicyTest, RefusesWhatIsNotPublicInEverySpelling) {
  for (const char* ip : {"0.0.0.0",
                         "10.255.255.255",
                         "100.64.0.1",
                         "127.0.0.1",
                         "127.9.9.9",
                         "169.254.169.254",
                         "172.16.0.0",
                         "172.31.255.255",
                         "192.168.1.1",
                         "168.63.129.16",
                         "224.0.0.1",
                         "255.255.255.255",
                         "[::]",
                         "[::1]",
                         "[fe80::1]",
                         "[fc00::1]",
                         "[fd00:ec2::254]",
                         "[ff02::1]",
                         "[::ffff:127.0.0.1]",
                         "[::ffff:a00:1]",
                         "[::10.0.0.1]",
                         "[64:ff9b::a9fe:a9fe]",
                         "[2002:7f00:1::]",
                         "[2001:0:1::1]"}) {
    EXPECT_FALSE(allows({}, ip)) << ip;
  }
}

TEST(EgressPolicyTest, AllowsPublicAddressesUpToTheEdgesOfThePrivateOnes) {
  for (const char* ip : {"9.255.255.255", "11.0.0.0", "100.128.0.0", "172.15.255.255", "172.32.0.0", "223.255.255.255",
                         "[2600::1]", "[::ffff:11.0.0.0]", "[64:ff9b::b00:0]"}) {
    EXPECT_TRUE(allows({}, ip)) << ip;
  }
}

TEST(EgressPolicyTest, AllowsTheRangesThatItIsGivenAndNoMore) {
  const std::vector<std::string> ranges{"10.1.0.0/17", "fd00::/8", "192.168.0.7"};
  for (const char* ip : {"10.1.127.255", "[::ffff:10.1.0.1]", "[fd12::1]", "192.168.0.7"})
    EXPECT_TRUE(allows(ranges, ip)) << ip;
  for (const char* ip : {"10.1.128.0", "[fc00::1]", "192.168.0.8", "127.0.0.1"}) EXPECT_FALSE(allows(ranges, ip)) << ip;
}

TEST(EgressPolicyTest, RefusesAMalformedRange) {
  for (const char* range : {"", "10.0.0.0/33", "10.0.0.0/", "10.0.0/8", "::/129", "localhost", "10.0.0.0/8x"}) {
    EXPECT_THROW(EgressPolicy({range}), std::invalid_argument) << range;
  }
}

}  // namespace
}  // namespace tfaas::host
