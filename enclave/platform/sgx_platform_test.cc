#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include <atomic>
#include <fstream>
#include <thread>

#include "boundary/files.h"
#include "enclave/dcap/quote.h"
#include "enclave/platform/emulated_quote.h"
#include "enclave/platform/fake_sgx_cpu.h"
#include "enclave/platform/gramine_attestation.h"

namespace tfaas {
namespace {

// /dev/attestation, as "Attestation and Secret Provisioning" in Gramine's manual describes it. `report` and `quote` are
// made when they are opened, from what was written before, so here they are named pipes with a thread behind each.
class SgxPlatformTest : public testing::Test {
 protected:
  SgxPlatformTest() {
    std::filesystem::create_directories(device_);
    put("attestation_type", "dcap");
    put("my_target_info", Bytes(512, 't'));
    put("target_info", "");
    put("user_report_data", "");
    serve("report", [this] {
      const bool is_for_self = get("target_info") == get("my_target_info");
      return Bytes(reinterpret_cast<const char*>(&cpu_.report), is_for_self ? sizeof cpu_.report : 0);
    });
    serve("quote", [this] {
      const Bytes measurement(cpu_.report.mrenclave.data(), cpu_.report.mrenclave.size());
      return quoting_enclave_({measurement, get("user_report_data")});
    });
  }

  ~SgxPlatformTest() override {
    is_over_ = true;
    for (std::thread& server : servers_) server.join();
    std::filesystem::remove_all(device_);
  }

  void put(const std::string& name, const Bytes& value) const { std::ofstream(device_ / name) << value; }
  [[nodiscard]] Bytes get(const std::string& name) const { return boundary::read_file(device_ / name).value_or(""); }

  void serve(const std::string& name, std::function<Bytes()> load) {
    mkfifo((device_ / name).c_str(), 0600);
    servers_.emplace_back([this, path = device_ / name, load = std::move(load)] {
      for (; !is_over_; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
        const int fd = open(path.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC);
        if (fd < 0) continue;
        const boundary::FileDescriptor pipe(fd, "open");
        // The next reader gets a pipe of its own, so that this one sees an end.
        unlink(path.c_str());
        mkfifo(path.c_str(), 0600);
        const Bytes value = load();
        fcntl(fd, F_SETFL, 0);
        std::ignore = write(fd, value.data(), value.size());
      }
    });
  }

  void expect_refusal(const std::string& cause) const {
    try {
      open_gramine_sgx_platform(device_, cpu_.get_key());
      ADD_FAILURE() << "it opened, in spite of: " << cause;
    } catch (const std::runtime_error& error) {
      EXPECT_NE(std::string(error.what()).find(cause), std::string::npos) << error.what();
    }
  }

  const std::filesystem::path device_ = testing::TempDir() + "tfaas-attestation-" + to_hex(crypto::random_bytes(8));
  FakeSgxCpu cpu_;
  const EmulatedQuoter quoter_{"seed", make_development_root("seed")};
  std::function<Bytes(EmulatedEnclave)> quoting_enclave_ = [this](const EmulatedEnclave& enclave) {
    return quoter_.quote(enclave);
  };
  std::atomic<bool> is_over_ = false;
  std::vector<std::thread> servers_;
};

TEST_F(SgxPlatformTest, QuotesWhatItIsGivenEachTime) {
  const auto platform = open_gramine_sgx_platform(device_, cpu_.get_key());
  for (const Bytes& data : {Bytes(64, 'a'), Bytes(64, 'b')}) {
    const Bytes quote = platform->quote(data);
    EXPECT_EQ(dcap::parse_quote(quote)->report.report_data, data);
  }
}

TEST_F(SgxPlatformTest, SealsAtTheVersionInItsOwnReport) {
  cpu_.report.cpu_svn[15] = 9;
  const Sealer::Key key = open_gramine_sgx_platform(device_, cpu_.get_key())->sealer().new_sealing_key();
  EXPECT_EQ(*cpu_.sealer().find_sealing_key(key.request), key.secret);
  EXPECT_FALSE(cpu_.sealer().is_sealing_key_outdated(key.request));
}

TEST_F(SgxPlatformTest, TakesNoCollateralUnderADevelopmentRoot) {
  const auto platform = open_gramine_sgx_platform(device_, cpu_.get_key());
  EXPECT_FALSE(platform->is_for_development());
  EXPECT_FALSE(platform->renew_collateral(platform->quote("data"), quoter_.collateral(), kReleaseUnixS + 1));
  EXPECT_FALSE(platform->collateral());
}

TEST_F(SgxPlatformTest, DoesNotOpenInADebugEnclave) {
  cpu_.report.flags |= kSgxDebugFlag;
  expect_refusal("debug enclave");
}

TEST_F(SgxPlatformTest, DoesNotOpenWithoutDcap) {
  put("attestation_type", "none");
  expect_refusal("not an SGX enclave");
  // As under gramine-direct.
  std::filesystem::remove(device_ / "attestation_type");
  expect_refusal("not an SGX enclave");
}

TEST_F(SgxPlatformTest, NamesTheQuotingServiceWhenThereIsNoQuote) {
  quoting_enclave_ = [](const EmulatedEnclave&) { return Bytes(); };
  expect_refusal("Check that aesmd runs");
  // Gramine fails the read, with EACCES.
  std::filesystem::remove(device_ / "quote");
  std::filesystem::create_directory(device_ / "quote");
  expect_refusal("Check that aesmd runs");
}

TEST_F(SgxPlatformTest, RefusesAQuoteOfOtherDataOrAnotherEnclave) {
  for (const auto field : {&EmulatedEnclave::report_data, &EmulatedEnclave::measurement}) {
    quoting_enclave_ = [this, field](EmulatedEnclave enclave) {
      (enclave.*field)[0] = 'x';
      return quoter_.quote(enclave);
    };
    expect_refusal("not the one that this enclave asked for");
  }
}

}  // namespace
}  // namespace tfaas
