#pragma once

#include <uv.h>

#include "host/closing_sockets.h"
#include "host/collateral_keeper.h"
#include "host/counters.h"
#include "host/data_folder.h"
#include "host/hold_backs.h"
#include "host/log.h"
#include "host/options.h"
#include "host/socket_budget.h"
#include "host/store_queue.h"

namespace tfaas::host {

// What all runs of the enclave share, and what outlives each of them.
struct Services {
  uv_loop_t& loop;
  Options options;
  Log log{options.log_file};
  Counters counters{};
  DataFolder folder{options.data_dir};
  // The current one. Runs that drain may have another.
  std::shared_ptr<State> state = open_current_state(loop, options);
  StoreQueue store{loop, log, counters};
  UsageFolder usage{folder.path() / "usage"};
  // Of its own, so that no function waits to load while reports go to disk.
  StoreQueue usage_queue{loop, log, counters};
  SocketBudget socket_budget = SocketBudget::within(options.max_descriptors);
  ClosingSockets closing_sockets{loop};
  HoldBacks hold_backs{};
  CollateralKeeper collateral{loop, options.fetcher, log};
};

}  // namespace tfaas::host
