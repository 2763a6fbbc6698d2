// One run of the enclave, from Start to exit, with the connections and store requests that are its alone.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "host/enclave_process.h"
#include "host/services.h"
#include "host/sockets.h"
#include "host/store_gate.h"
#include "host/timer.h"

namespace tfaas::host {

class EnclaveRun : public std::enable_shared_from_this<EnclaveRun>, private boundary::Receiver {
 public:
  struct Events {
    // One of the accessors below may have a new answer.
    std::function<void()> on_change;
    std::function<void(const proto::Stats&)> on_stats;
    std::function<void(const std::string&)> on_application;
    std::function<void(const proto::Handover&)> on_handover;
    std::function<void()> on_realm_info;
    // May destroy the run.
    std::function<void(EnclaveRun&, const EnclaveProcess::Exit&)> on_exit;
  };

  // Throws if the process cannot be started.
  EnclaveRun(Services& services, std::shared_ptr<State> state, proto::Start start, Events events);

  // For a run that is ready.
  void accept(Tcp tcp, Allowance::Slot slot) { sockets_.accept(std::move(tcp), std::move(slot)); }
  void admit(const proto::Admission& admission);
  void tell_predecessors_are_gone();
  void ask_for_stats();
  void pass_application(const std::string& application);
  void drain(uint32_t grace_ms);

  // For one that has sent an application.
  void pass_handover(const proto::Handover& handover);

  void allow(StoreAccess access) { store_gate_.allow(access); }
  void kill() { process_.kill(); }

  [[nodiscard]] int pid() const { return process_.pid(); }
  [[nodiscard]] const std::shared_ptr<State>& state() const { return state_; }
  [[nodiscard]] bool is_ready() const { return is_ready_; }
  [[nodiscard]] bool is_worn() const { return is_worn_; }
  [[nodiscard]] bool is_draining() const { return is_draining_; }
  [[nodiscard]] bool waits_for_store() const { return store_gate_.is_holding(); }
  [[nodiscard]] StoreAccess access_left_to_successors() const;
  // Of a run that is ready.
  [[nodiscard]] const proto::RealmInfo& realm() const { return realm_; }
  // The reason that it gave for exiting.
  [[nodiscard]] const std::optional<std::string>& fatal() const { return fatal_; }

 private:
  void on_socket_bytes(uint64_t connection, std::string_view bytes) override { sockets_.write(connection, bytes); }
  bool on_message(std::string_view serialized) override;
  void on_quote(const std::string& quote);
  void on_ready();
  void on_released();
  void on_overdue();
  void on_store_request(proto::StoreRequest request);
  void send_to_store(proto::StoreRequest request);
  StoreQueue::Callback reply_sender();

  Services& services_;
  std::shared_ptr<State> state_;
  Events events_;
  EnclaveProcess process_;
  Sockets sockets_;
  StoreGate store_gate_;
  Timer deadline_;
  // Until the host has tried to get collateral, which a handover and the first caller need.
  std::optional<proto::HostMessage> held_start_;
  proto::RealmInfo realm_;
  bool is_ready_ = false;
  bool has_predecessor_ = false;
  bool is_worn_ = false;
  bool is_draining_ = false;
  bool is_released_ = false;
  bool owes_stats_ = false;
  std::optional<std::string> fatal_;
};

}  // namespace tfaas::host
