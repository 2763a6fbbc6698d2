// Puts the enclave's parts together, and routes what the host sends to them. Runs under the enclave's lock.
#pragma once

#include <memory>
#include <optional>

#include "boundary/link.h"
#include "enclave/accounting/usage_reporter.h"
#include "enclave/arrival.h"
#include "enclave/channel/edge.h"
#include "enclave/collateral_intake.h"
#include "enclave/identity/giver.h"
#include "enclave/identity/handover_rule.h"
#include "enclave/retirement.h"
#include "enclave/scheduler/thread_pool.h"
#include "enclave/schedules/schedules.h"

namespace tfaas {

// Tells the host why no run of the enclave can succeed, and exits.
[[noreturn]] void exit_with_reason(boundary::Link& link, const std::string& reason);

class Enclave : public Frontend, private HostLink, private boundary::Receiver {
 public:
  Enclave(boundary::Link& link, Platform& platform, engine::Engine& engine, const Capacity& capacity,
          EgressRoute egress_route);

  [[noreturn]] void run() { ThreadPool(*this, scheduler_, clock_).run(); }

  void drain() override;
  void flush() override;
  bool prepare_to_sleep() override { return link_.prepare_to_sleep(); }
  void supervise(Time now) override;
  [[nodiscard]] Time next_alarm() const override;

 private:
  void send(const proto::EnclaveMessage& message) override { link_.send_message(message.SerializeAsString()); }
  void send_socket_bytes(uint64_t connection, ByteView bytes) override { link_.send_socket_bytes(connection, bytes); }
  void on_socket_bytes(uint64_t connection, ByteView bytes) override;
  bool on_message(ByteView serialized) override;
  void on_serving_message(const proto::HostMessage& message);
  void serve(const proto::RealmSecrets& realm, const proto::Start& start);

  boundary::Link& link_;
  Platform& platform_;
  CollateralIntake collateral_intake_{platform_};
  engine::Engine& engine_;
  Clock clock_;
  HostStore store_{*this};
  RealmSeal seal_{platform_, runtime_of(platform_.quote("")).measurement, engine_.name()};
  Arrival arrival_{platform_, seal_, *this, store_, clock_};
  Connections connections_{*this, [this] { return clock_.now(); }};
  EgressRoute egress_route_;
  std::unique_ptr<Edge> edge_ = open_edge(connections_, clock_, egress_route_, [this] { return records_->yield(); });
  Scheduler scheduler_;
  std::unique_ptr<proto::Start> start_;

  // These need the realm's secrets.
  std::unique_ptr<Records> records_;
  std::unique_ptr<Registry> registry_;
  std::unique_ptr<Attester> attester_;
  std::unique_ptr<Giver> giver_;
  std::unique_ptr<UsageReporter> usage_;
  std::unique_ptr<Server> server_;
  std::unique_ptr<Schedules> schedules_;
  std::unique_ptr<Retirement> retirement_;
};

}  // namespace tfaas
