#pragma once

#include <functional>

#include "enclave/registry/function.h"
#include "enclave/scheduler/witness.h"
#include "tfaas/replay.pb.h"

namespace tfaas {

// Records one call: a seed for its randomness and each event, but of its effects only hashes.
class Tape : public Witness {
 public:
  // `keep` gets a serialized RecordedCall, once the call has both its result and its end.
  Tape(const Function& function, const std::string& request_id, std::function<void(Bytes)> keep);

  void before(engine::Event& event) override;
  void after(std::vector<engine::Effect>& effects) override;
  void on_result(const Failure* failure) override;
  void on_end() override;

 private:
  void seal();

  std::function<void(Bytes)> keep_;
  proto::RecordedCall call_;
  size_t size_bytes_ = 0;  // Of all events so far, kept or not.
  bool has_result_ = false;
  bool has_ended_ = false;
};

}  // namespace tfaas
