// Answers requests with work that blocks on files: in order, and off the loop, so that a slow disk stalls no socket.
// The public methods and the callbacks run on the loop; one batch at a time runs on libuv's pool.
#pragma once

#include <uv.h>

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "host/store/store.h"

namespace tfaas::host {

class FileQueue {
 public:
  struct Job {
    // Throws std::runtime_error.
    std::function<void(const proto::StoreRequest&, proto::StoreReply&)> work;
    proto::StoreRequest request;
    // May destroy the queue, if no other job waits.
    Store::Callback on_reply;
    proto::StoreReply reply;
  };
  // Tries to do a whole batch at once. If it gives false, each job is done alone.
  using Shortcut = std::function<bool(std::span<Job>)>;

  explicit FileQueue(uv_loop_t& loop, Shortcut shortcut = nullptr) : loop_(loop), shortcut_(std::move(shortcut)) {}
  FileQueue(const FileQueue&) = delete;
  FileQueue& operator=(const FileQueue&) = delete;

  void submit(Job job);

 private:
  void start_batch();
  void run_batch();
  void finish_batch();

  uv_loop_t& loop_;
  Shortcut shortcut_;
  uv_work_t work_{};
  std::vector<Job> waiting_;
  std::vector<Job> running_;
};

}  // namespace tfaas::host
