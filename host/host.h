// The untrusted half: takes callers' connections and the operator's signals. All on one libuv loop.
#pragma once

#include <uv.h>

#include <list>
#include <optional>
#include <string>

#include "host/lifeline.h"
#include "host/listener.h"
#include "host/metrics_server.h"
#include "host/services.h"
#include "host/signal_watcher.h"
#include "host/status.h"
#include "host/supervisor.h"
#include "host/timer.h"

namespace tfaas::host {

class Host : private MetricsServer::Source {
 public:
  Host(uv_loop_t& loop, Options options);

  // Serves until SIGTERM or SIGINT, or only makes the realm if there is nowhere to listen. Throws if there can be
  // no enclave.
  void run();

 private:
  void listen();
  void accept_waiting();
  void on_serving();
  void watch_store();
  void on_store_change();
  void reload_admission();
  void take_orders();
  // Gives the reason if it cannot.
  std::optional<std::string> publish_status();
  void fail(const std::string& reason);
  void on_stop_signal();
  void stop();
  void finish_stopping();
  [[noreturn]] void exit_at_once(std::string_view reason);
  void hold_lifeline();
  [[noreturn]] void dispose();

  [[nodiscard]] bool is_ready() const override { return supervisor_.serving() != nullptr; }
  [[nodiscard]] bool has_store() const override { return services_.state->store->is_reachable(); }
  void ask_for_stats() override { supervisor_.serving()->ask_for_stats(); }
  [[nodiscard]] std::string render(const proto::Stats* stats) const override;

  Services services_;
  Supervisor supervisor_;
  std::optional<Listener> listener_;
  std::optional<MetricsServer> metrics_;
  std::list<SignalWatcher> signals_;
  std::optional<Lifeline> lifeline_;
  Timer accept_timer_;
  Timer stop_timer_;
  Timer stop_deadline_;
  Status status_;
  bool has_had_stop_signal_ = false;
  std::optional<std::string> failure_;
};

}  // namespace tfaas::host
