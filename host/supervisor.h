// Keeps one enclave serving: starts another when it dies, and a successor beside it when it is to be replaced.
// enclave/retirement.h has the enclave's side of a replacement.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host/enclave_run.h"
#include "host/move.h"
#include "host/services.h"
#include "host/timer.h"

namespace tfaas::host {

class Supervisor {
 public:
  struct Events {
    // serving() is a new run.
    std::function<void()> on_serving;
    std::function<void(const proto::Stats&)> on_stats;
    // serving()->realm() has changed.
    std::function<void()> on_realm_info;
    // There is no enclave, and another try would fail in the same way.
    std::function<void(const std::string&)> on_failure;
  };

  Supervisor(Services& services, proto::Admission admission, Events events);

  void admit(proto::Admission admission);
  void replace();
  // Carries out the order in this folder, by a replacement.
  void move_to(const StateFolder& target);
  // Moves to the records that another node has restored.
  void follow_store();
  // The store may have begun or ceased to move.
  void tell_of_moves();
  // Lets calls in flight finish, and starts no more runs.
  void drain();
  void kill();

  // The run that takes new connections, if any.
  [[nodiscard]] EnclaveRun* serving() const { return serving_; }
  [[nodiscard]] bool is_moving() const { return move_.has_value(); }
  [[nodiscard]] size_t run_count() const { return runs_.size(); }

 private:
  void reconcile();
  void hand_over();
  void start_run();
  [[nodiscard]] proto::Start make_start() const;
  void on_application(const std::string& application);
  void advance_move();
  void abandon_move(const std::string& reason);
  void on_exit(EnclaveRun& run, const EnclaveProcess::Exit& exit);
  void on_failed_start(const std::string& reason, bool is_lasting);

  Services& services_;
  proto::Admission admission_;
  Events events_;
  std::vector<std::shared_ptr<EnclaveRun>> runs_;  // Oldest first. All but these two are on their way out.
  EnclaveRun* serving_ = nullptr;
  EnclaveRun* starting_ = nullptr;
  std::optional<Move> move_;  // It is the next or the starting run's.
  Timer start_timer_;
  uint64_t start_delay_ms_ = 0;
  std::string crash_note_;  // Until a run that was told of it is ready.
  std::string crash_note_told_;
  bool is_start_due_ = false;
  bool is_replacement_wanted_ = false;
  bool has_served_ = false;
  bool is_draining_ = false;
};

}  // namespace tfaas::host
