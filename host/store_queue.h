// Carries out the enclave's store requests in order, off the loop, so that a slow disk stalls no socket.
// The public methods and the callbacks run on the loop; one batch at a time runs on libuv's pool.
#pragma once

#include <uv.h>

#include <functional>
#include <vector>

#include "host/counters.h"
#include "host/log.h"
#include "host/state.h"
#include "host/usage_folder.h"
#include "tfaas/boundary.pb.h"

namespace tfaas::host {

class StoreQueue {
 public:
  using Callback = std::function<void(proto::StoreReply)>;

  StoreQueue(uv_loop_t& loop, const Log& log, Counters& counters);

  void submit(std::shared_ptr<State> state, proto::StoreRequest request, Callback on_reply);
  void submit(UsageFolder& usage, proto::StoreRequest request, Callback on_reply);
  // Calls back once all earlier requests are done.
  void after_pending(const std::function<void()>& callback);

 private:
  struct Job {
    std::shared_ptr<State> state;
    // Null if the request is refused.
    std::shared_ptr<SqliteStore> store;
    proto::StoreRequest request;
    Callback on_reply;
    proto::StoreReply reply;
    std::string failure;  // For the log.
    // In place of a store.
    UsageFolder* usage = nullptr;
  };

  void start_batch();
  void finish_batch();
  static void carry_out(Job& job);

  uv_loop_t& loop_;
  const Log& log_;
  Counters& counters_;
  uv_work_t work_{};
  std::vector<Job> waiting_;
  std::vector<Job> running_;
};

}  // namespace tfaas::host
