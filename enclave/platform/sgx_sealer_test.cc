#include "enclave/platform/sgx_sealer.h"

#include <gtest/gtest.h>

#include "enclave/platform/fake_sgx_cpu.h"

namespace tfaas {
namespace {

class SgxSealerTest : public testing::Test {
 protected:
  // The key, or why there is none.
  std::string find(ByteView request) const {
    Result<Bytes> found = cpu_.sealer().find_sealing_key(request);
    return found ? *found : found.failure().message;
  }

  FakeSgxCpu cpu_;
  const Sealer::Key key_ = cpu_.sealer().new_sealing_key();
};

TEST_F(SgxSealerTest, FindsAKeyAgainAfterAMicrocodeUpdate) {
  EXPECT_FALSE(cpu_.sealer().is_sealing_key_outdated(key_.request));
  cpu_.report.cpu_svn[1] = 6;
  EXPECT_EQ(find(key_.request), key_.secret);
  EXPECT_TRUE(cpu_.sealer().is_sealing_key_outdated(key_.request));
}

TEST_F(SgxSealerTest, KeepsANewKeyFromTheOldMicrocode) {
  cpu_.report.cpu_svn[1] = 6;
  const Sealer::Key newer = cpu_.sealer().new_sealing_key();
  cpu_.report.cpu_svn[1] = 5;
  EXPECT_NE(find(newer.request).find("sealed under newer microcode"), std::string::npos);
}

TEST_F(SgxSealerTest, NeverGivesOneKeyTwice) { EXPECT_NE(cpu_.sealer().new_sealing_key().secret, key_.secret); }

TEST_F(SgxSealerTest, KeepsAKeyFromAnotherRuntime) {
  cpu_.report.mrenclave[31] = 1;
  EXPECT_NE(find(key_.request), key_.secret);
}

TEST_F(SgxSealerTest, KeepsAKeyFromADebugCopyOfItself) {
  cpu_.report.flags |= kSgxDebugFlag;
  EXPECT_NE(find(key_.request), key_.secret);
}

TEST_F(SgxSealerTest, FindsAKeyOnceTheMachineHasAvx) {
  cpu_.report.xfrm |= 0xe4U;
  EXPECT_EQ(find(key_.request), key_.secret);
}

TEST_F(SgxSealerTest, LetsTheHostChooseOnlyTheVersionAndTheId) {
  const std::string refused = "it was not sealed by this runtime on SGX hardware";
  for (size_t at = 0; at < key_.request.size(); ++at) {
    Bytes changed = key_.request;
    changed[at] = static_cast<char>(changed[at] ^ 1);
    const bool is_free = (at >= 8 && at < 24) || (at >= 40 && at < 72);
    EXPECT_EQ(find(changed) != refused, is_free) << "byte " << at;
    EXPECT_NE(find(changed), key_.secret) << "byte " << at;
  }
  for (const size_t size : {0, 24, 511, 513}) {
    Bytes resized = key_.request;
    resized.resize(size);
    EXPECT_EQ(find(resized), refused);
  }
}

TEST_F(SgxSealerTest, TakesNoKeyFromAnInstructionThatFailed) {
  const SgxSealer sealer(cpu_.report, [](const KeyRequest&, CpuKey&) { return 2; });
  EXPECT_EQ(sealer.find_sealing_key(key_.request).failure().message, "the CPU refused its key, with SGX error 2");
  EXPECT_THROW(std::ignore = sealer.new_sealing_key(), std::runtime_error);
}

}  // namespace
}  // namespace tfaas
