#include "host/host.h"

#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <utility>

#include "host/admission.h"
#include "host/metrics_text.h"

namespace tfaas::host {
namespace {

// Outlasts a call with the default `timeoutMs`.
constexpr uint64_t kStopLimitMs = 35'000;
constexpr uint64_t kPollMs = 10;

}  // namespace

Host::Host(uv_loop_t& loop, Options options)
    : services_{.loop = loop, .options = std::move(options)},
      supervisor_(services_, read_admission(services_.folder.admission(), services_.options),
                  {.on_serving = [this] { on_serving(); },
                   .on_stats =
                       [this](const proto::Stats& stats) {
                         if (metrics_) metrics_->on_stats(stats);
                       },
                   .on_realm_info = [this] { publish_status(); },
                   .on_failure = [this](const std::string& reason) { fail(reason); }}),
      accept_timer_(loop, [this] { accept_waiting(); }),
      stop_timer_(loop, [this] { finish_stopping(); }),
      stop_deadline_(loop, [this] { exit_at_once("calls were still in flight when the time to drain ran out"); }) {}

void Host::run() {
  uv_loop_t& loop = services_.loop;
  signals_.emplace_back(loop, SIGTERM, [this] { on_stop_signal(); });
  signals_.emplace_back(loop, SIGINT, [this] { on_stop_signal(); });
  signals_.emplace_back(loop, SIGHUP, [this] { supervisor_.replace(); });
  signals_.emplace_back(loop, SIGUSR1, [this] { reload_admission(); });
  signals_.emplace_back(loop, SIGUSR2, [this] { take_orders(); });
  if (services_.options.is_disposable) hold_lifeline();
  if (services_.options.listen) {
    listen();
  } else if (std::filesystem::exists(services_.state->folder.sealed_realm())) {
    throw std::runtime_error(services_.folder.path().string() +
                             " has a realm already, whose council and tenants are fixed. Use an empty data folder.");
  }
  uv_run(&loop, UV_RUN_DEFAULT);
  if (failure_) throw std::runtime_error(*failure_);
  services_.log.info("stopped");
}

void Host::listen() {
  const Options& options = services_.options;
  status_.mode = options.mode;
  status_.engine = options.engine;
  status_.address =
      listener_.emplace(services_.loop, *options.listen, "--listen", [this] { accept_waiting(); }).address();
  if (options.metrics) {
    MetricsServer::Source& source = *this;
    status_.metrics = metrics_.emplace(services_.loop, *options.metrics, source).address();
  }
  services_.log.info("listening on " + status_.address,
                     {{"memoryMb", options.memory_mb},
                      {"maxConnections", static_cast<int64_t>(services_.socket_budget.callers.limit())}});
}

// While there is no enclave, or no descriptor to spare, callers wait in the kernel's queue rather than being refused.
void Host::accept_waiting() {
  if (!is_ready() || !listener_->has_waiting()) return;
  Allowance::Slot slot = services_.socket_budget.callers.take();
  if (!slot) return accept_timer_.start(kPollMs);
  if (Tcp tcp = listener_->accept()) supervisor_.serving()->accept(std::move(tcp), std::move(slot));
}

void Host::on_serving() {
  watch_store();
  if (!listener_) {
    std::cout << R"({"isMade":true})" << '\n' << std::flush;
    return stop();
  }
  const bool is_first = std::exchange(status_.enclave_pid, supervisor_.serving()->pid()) == 0;
  const std::optional<std::string> error = publish_status();
  if (is_first) {
    // No command could find this host, not even to stop it.
    if (error) return fail(*error + ". Make room in the data folder.");
    // A `host allow` or `host deny` that found no status yet has sent no signal.
    reload_admission();
    std::cout << to_json(status_) << std::flush;
  }
  services_.log.info("the enclave is ready", {{"enclave", status_.enclave_pid}});
  accept_waiting();
}

void Host::watch_store() {
  const proto::RealmInfo& realm = supervisor_.serving()->realm();
  const Owner owner{realm.realm(), realm.epoch()};
  try {
    services_.state->location.remember(owner);
  } catch (const std::system_error& error) {
    services_.log.error(error.what());
  }
  services_.state->store->watch(owner, [this] { on_store_change(); });
  on_store_change();
}

void Host::on_store_change() {
  // This node's own move changes the store first.
  if (supervisor_.is_moving() || status_.is_stopping) return;
  supervisor_.tell_of_moves();
  const Store::Standing standing = services_.state->store->standing();
  if (standing == Store::Standing::kUpgradedElsewhere) return fail(std::string(kUpgradedElsewhereError));
  if (standing == Store::Standing::kRestoredElsewhere) return supervisor_.follow_store();
  const std::vector<std::string> warnings = services_.state->store->warnings();
  if (warnings == status_.warnings) return;
  for (const std::string& warning : warnings) {
    if (std::ranges::count(status_.warnings, warning) == 0) services_.log.warn(warning);
  }
  status_.warnings = warnings;
  publish_status();
}

// The ring keeps order, so all that a caller sends after the status says this is done comes after the Admission.
void Host::reload_admission() {
  status_.admission_read_at_ns = uv_hrtime();
  status_.admission_error.clear();
  try {
    supervisor_.admit(read_admission(services_.folder.admission(), services_.options));
  } catch (const std::runtime_error& error) {
    status_.admission_error = error.what();
    services_.log.error(error.what());
  }
  publish_status();
}

void Host::take_orders() {
  try {
    for (const std::filesystem::path& entry : std::filesystem::directory_iterator(services_.folder.path())) {
      const StateFolder target(entry);
      if (StateFolder::is_move_target(entry) && std::filesystem::exists(target.order())) supervisor_.move_to(target);
    }
  } catch (const std::system_error& error) {
    services_.log.error(error.what());
  }
}

std::optional<std::string> Host::publish_status() {
  if (is_ready()) status_.realm = supervisor_.serving()->realm();
  status_.store = services_.state->location.label();
  status_.state = services_.state->folder.path().filename();
  try {
    if (status_.enclave_pid != 0) boundary::replace_file(services_.folder.status(), to_json(status_));
    return std::nullopt;
  } catch (const std::system_error& error) {
    // A full disk is no reason to stop serving what is deployed.
    services_.log.error(error.what());
    return error.what();
  }
}

void Host::fail(const std::string& reason) {
  failure_ = reason;
  stop();
}

void Host::on_stop_signal() {
  if (std::exchange(has_had_stop_signal_, true)) exit_at_once("a second signal cut the drain short");
  stop();
}

void Host::stop() {
  if (std::exchange(status_.is_stopping, true)) return;
  services_.log.info("draining");
  listener_.reset();
  supervisor_.drain();
  publish_status();
  stop_deadline_.start(kStopLimitMs);
  stop_timer_.start(0);
}

void Host::finish_stopping() {
  if (supervisor_.run_count() > 0 || !services_.closing_sockets.are_delivered()) return stop_timer_.start(kPollMs);
  services_.store.after_pending([this] { services_.usage_queue.after_pending([this] { uv_stop(&services_.loop); }); });
}

// This waits for nothing, not even the disk: what was acknowledged survives any end.
void Host::exit_at_once(std::string_view reason) {
  services_.log.error(reason);
  supervisor_.kill();
  std::_Exit(EXIT_FAILURE);
}

void Host::hold_lifeline() {
  if (std::filesystem::exists(services_.state->folder.sealed_realm()))
    throw std::runtime_error(services_.folder.path().string() + " has a realm, which --disposable would remove.");
  lifeline_.emplace(services_.loop, [this] { dispose(); });
}

void Host::dispose() {
  supervisor_.kill();
  // Once it is reaped, an enclave writes no more files.
  while (wait(nullptr) > 0 || errno == EINTR) continue;
  // The store's thread may make one last file meanwhile.
  std::error_code error;
  for (int tries = 0; tries < 3; ++tries) std::filesystem::remove_all(services_.folder.path(), error);
  std::_Exit(error ? EXIT_FAILURE : EXIT_SUCCESS);
}

std::string Host::render(const proto::Stats* stats) const {
  return metrics_text({.is_ready = is_ready(),
                       .enclaves = supervisor_.run_count(),
                       .sockets = services_.socket_budget,
                       .counters = services_.counters},
                      stats);
}

}  // namespace tfaas::host
