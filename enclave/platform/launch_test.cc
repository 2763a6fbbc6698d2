#include "enclave/platform/launch.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <vector>

namespace tfaas {
namespace {

EgressRoute route_of_launch(std::vector<std::string> words) {
  std::vector<char*> arguments(words.size());
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  return Launch::parse(arguments).egress_route;
}

TEST(Launch, MocksFetchOnlyWhenAnEmulatedRunAsks) {
  EXPECT_EQ(route_of_launch({"emulated", "/data", "insecure-mock-fetch"}), EgressRoute::kInsecureMock);
  EXPECT_EQ(route_of_launch({"emulated", "/data"}), EgressRoute::kDirect);
  EXPECT_EQ(route_of_launch({"sgx", "1024", "32", "64"}), EgressRoute::kDirect);
}

TEST(Launch, NeverMocksFetchOnHardware) {
  for (int position = 1; position <= 4; ++position) {
    std::vector<std::string> inserted{"sgx", "1024", "32", "64"};
    inserted.insert(inserted.begin() + position, "insecure-mock-fetch");
    EXPECT_THROW(route_of_launch(inserted), std::invalid_argument);
    inserted.resize(position + 1);
    EXPECT_THROW(route_of_launch(inserted), std::invalid_argument);
  }
}

}  // namespace
}  // namespace tfaas
