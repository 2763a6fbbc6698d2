// Keeps collateral fresh, by running the program of --fetcher on a timer. That program has the TLS, the checks and the
// schedule: see sdk/host/collateral/.
#pragma once

#include <functional>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "boundary/files.h"
#include "host/log.h"
#include "host/timer.h"

namespace tfaas::host {

class CollateralKeeper {
 public:
  // Gets a serialized Collateral, or an empty string for no news. Gives false once it wants no more.
  using Subscriber = std::function<bool(const std::string&)>;

  CollateralKeeper(uv_loop_t& loop, std::vector<std::string> fetcher, const Log& log);
  CollateralKeeper(const CollateralKeeper&) = delete;
  CollateralKeeper& operator=(const CollateralKeeper&) = delete;
  ~CollateralKeeper();

  [[nodiscard]] bool is_enabled() const { return !fetcher_.empty(); }
  // Calls `subscriber` once the fetcher has had its first try, and after each later one.
  void subscribe(const std::string& quote, Subscriber subscriber);

 private:
  void on_due();
  void spawn();
  void on_fetcher_exit(bool is_clean);
  void finish_try(const std::string& problem, uint64_t next_in_ms);

  uv_loop_t& loop_;
  std::vector<std::string> fetcher_;
  const Log& log_;
  Timer timer_;  // For the next try, or while there is a process, for its deadline.
  std::optional<UvHandle<uv_process_t>> process_;
  std::optional<boundary::FileDescriptor> output_;
  std::list<Subscriber> subscribers_;
  std::string quote_;
  std::string collateral_;
  bool has_tried_ = false;
};

}  // namespace tfaas::host
