#include "host/enclave_output.h"

#include <gtest/gtest.h>

#include <vector>

namespace tfaas::host {
namespace {

class EnclaveOutputTest : public testing::Test {
 protected:
  std::vector<std::string> lines;
  EnclaveOutput output{[this](const std::string& line) { lines.push_back(line); }};
};

TEST_F(EnclaveOutputTest, JoinsPiecesSpellsOutOddBytesAndCutsLongLines) {
  output.add("\n\x1b[2J", 0);
  output.add("\xff\r\n" + std::string(100'000, 'a'), 0);
  output.end_line(0);
  EXPECT_EQ(lines, (std::vector<std::string>{R"(\x1b[2J\xff\x0d)", std::string(EnclaveOutput::kMaxLineBytes, 'a')}));
}

TEST_F(EnclaveOutputTest, LeavesOutAFloodForAMinute) {
  for (int i = 0; i < 10'000; ++i) output.add("noise\n", 0);
  EXPECT_EQ(lines.size(), EnclaveOutput::kMaxLinesPerMinute + 1);
  output.add("news\n", 60'000);
  EXPECT_EQ(lines.back(), "news");
}

}  // namespace
}  // namespace tfaas::host
