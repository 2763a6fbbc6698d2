// Passes each of the enclave's store requests to the store or the file that it is for, and counts how they end.
#pragma once

#include <uv.h>

#include <deque>
#include <functional>
#include <memory>
#include <string>

#include "host/counters.h"
#include "host/log.h"
#include "host/state.h"
#include "host/store/file_queue.h"
#include "host/usage_folder.h"
#include "tfaas/boundary.pb.h"

namespace tfaas::host {

class StoreQueue {
 public:
  using Callback = Store::Callback;

  StoreQueue(uv_loop_t& loop, const Log& log, Counters& counters);

  void submit(std::shared_ptr<State> state, proto::StoreRequest request, Callback on_reply);
  void submit(UsageFolder& usage, proto::StoreRequest request, Callback on_reply);
  // Calls back once all earlier requests are done, which may be at once.
  void after_pending(std::function<void()> callback);

 private:
  // The requests between one after_pending() and the next.
  struct Group {
    size_t pending = 0;
    std::function<void()> on_done;
  };

  // `counter` may be null. `kept` lives until the reply.
  Callback track(uint64_t id, uint64_t* counter, std::shared_ptr<void> kept, Callback on_reply);
  void note_failure(proto::StoreReply& reply);
  void release_groups();

  uv_loop_t& loop_;
  const Log& log_;
  Counters& counters_;
  FileQueue files_{loop_};
  std::deque<Group> groups_{1};
  std::string last_failure_;
  uint64_t last_failure_ms_ = 0;
};

}  // namespace tfaas::host
