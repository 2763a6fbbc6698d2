#include "host/address.h"

#include <gtest/gtest.h>

namespace tfaas::host {
namespace {

std::string reprinted(const std::string& text) {
  const std::optional<Address> address = Address::parse(text);
  return address ? address->to_string() : "refused";
}

TEST(AddressTest, PrintsWhatItParsed) {
  for (const char* text : {"127.0.0.1:0", "0.0.0.0:65535", "[::1]:8443"}) EXPECT_EQ(reprinted(text), text);
}

TEST(AddressTest, RefusesNamesAndBadPorts) {
  for (const char* text : {"localhost:80", "127.0.0.1", "127.0.0.1:", "127.0.0.1:65536", "127.0.0.1:8x", "::1:80"}) {
    EXPECT_EQ(reprinted(text), "refused") << text;
  }
}

}  // namespace
}  // namespace tfaas::host
