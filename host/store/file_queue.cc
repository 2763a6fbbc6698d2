#include "host/store/file_queue.h"

#include <utility>

#include "host/store/sqlite_file.h"
#include "host/uv_handle.h"

namespace tfaas::host {

void FileQueue::submit(Job job) {
  waiting_.push_back(std::move(job));
  start_batch();
}

void FileQueue::start_batch() {
  if (!running_.empty() || waiting_.empty()) return;
  running_.swap(waiting_);
  work_.data = this;
  uv_queue_work(
      &loop_, &work_, [](uv_work_t* work) { owner_of<FileQueue>(work)->run_batch(); },
      [](uv_work_t* work, int) { owner_of<FileQueue>(work)->finish_batch(); });
}

void FileQueue::run_batch() {
  if (shortcut_ && shortcut_(running_)) return;
  for (Job& job : running_) {
    job.reply.Clear();
    try {
      job.work(job.request, job.reply);
    } catch (const std::runtime_error& error) {
      job.reply.set_error(error.what());
      job.reply.set_is_damaged(dynamic_cast<const StoreDamaged*>(&error) != nullptr);
    }
  }
}

void FileQueue::finish_batch() {
  std::vector<Job> done = std::exchange(running_, {});
  start_batch();
  for (Job& job : done) job.on_reply(std::move(job.reply));
}

}  // namespace tfaas::host
