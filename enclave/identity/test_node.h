// For tests: enclaves of any runtime on any machine, under a root that the test holds, and councils.
#pragma once

#include <gtest/gtest.h>

#include <array>

#include "enclave/crypto/symmetric.h"
#include "enclave/identity/council.h"
#include "enclave/platform/emulated_quote.h"
#include "enclave/platform/platform.h"

namespace tfaas {

inline Bytes runtime_named(char name) { return Bytes(32, name); }

// Plays Intel.
struct TestRoot {
  Bytes seed = crypto::random_bytes(crypto::kKeyBytes);
  std::string pem = make_development_root(seed);
};

class TestPlatform : public Platform {
 public:
  TestPlatform(const TestRoot& root, char runtime, const Bytes& cpu = "first CPU")
      : measurement(runtime_named(runtime)), quoter_(root.seed, root.pem, cpu), sealer_(cpu) {
    judge({});
  }

  void judge(const EmulatedJudgement& judgement) { collateral_ = quoter_.collateral(judgement); }

  [[nodiscard]] std::string_view mode() const override { return "emulated"; }
  [[nodiscard]] bool is_for_development() const override { return true; }
  [[nodiscard]] const Sealer& sealer() const override { return sealer_; }
  [[nodiscard]] Bytes quote(ByteView report_data) const override {
    return quoter_.quote({measurement, Bytes(report_data), is_debug});
  }
  void confine() const override {}
  [[nodiscard]] std::string root_of_trust() const override { return trusted_root.value_or(quoter_.root()); }

  Bytes measurement;
  bool is_debug = false;
  // In place of the root that its own quotes are under.
  std::optional<std::string> trusted_root;

 private:
  EmulatedQuoter quoter_;
  FixedSealer sealer_;
};

inline proto::Approval approval_by(const crypto::SigningKey& key, const Step& step) {
  proto::Approval approval;
  approval.set_format_version(1);
  approval.set_realm(step.realm);
  approval.set_from(step.from);
  approval.set_to(step.to);
  approval.set_public_key(key.public_key());
  approval.set_signature(key.sign(crypto::transcript({"tfaas/1 approval", step.realm, step.from, step.to})));
  return approval;
}

// Two of three.
struct TestCouncil {
  [[nodiscard]] proto::Start start() const {
    proto::Start start;
    for (const crypto::SigningKey& member : members) start.add_council_keys(member.public_key());
    start.set_council_threshold(2);
    return start;
  }

  [[nodiscard]] std::vector<proto::Approval> approve(const Step& step) const {
    return {approval_by(members[0], step), approval_by(members[2], step)};
  }

  std::array<crypto::SigningKey, 3> members{crypto::SigningKey::generate(), crypto::SigningKey::generate(),
                                            crypto::SigningKey::generate()};
};

}  // namespace tfaas
