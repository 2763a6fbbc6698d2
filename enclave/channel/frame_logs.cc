#include "enclave/channel/frame_logs.h"

namespace tfaas {
namespace {

constexpr size_t kMaxLogReads = 1024;
constexpr size_t kLogReadBytes = 512;

}  // namespace

size_t FrameLogs::held_bytes() const { return reads_.size() * kLogReadBytes; }

void FrameLogs::begin(uint32_t id, const std::string& provider, const proto::ReadLogs& request) {
  if (reads_.size() >= kMaxLogReads) {
    return answer(id,
                  Failure{proto::ERROR_CODE_OVERLOADED, "One connection follows at most 1,024 logs. Open another."});
  }
  const auto read = reads_[id] = std::make_shared<Read>();
  // Before the read, or an entry that came during it would wake nobody.
  const std::string function_id = provider + "/" + request.name();
  if (request.waits() && may_wait_ && is_function_id(function_id))
    read->watch.emplace(registry_.logs(), function_id, [this, id] { wake(id); });
  registry_.read_logs(provider, request).then([this, id, weak = std::weak_ptr(read)](Result<proto::LogPage> page) {
    // It was cancelled, or its connection has gone.
    const auto waiting = weak.lock();
    if (!waiting) return;
    if (!page || page->begin() < page->end() || !waiting->watch) return answer(id, std::move(page));
    waiting->empty_page = std::move(*page);
  });
}

void FrameLogs::wake(uint32_t id) {
  Read& read = *reads_.at(id);
  read.watch.reset();
  if (read.empty_page) answer(id, std::move(*read.empty_page));
}

void FrameLogs::stop_waiting() {
  may_wait_ = false;
  for (auto next = reads_.begin(); next != reads_.end();) wake((next++)->first);
}

void FrameLogs::answer(uint32_t id, Result<proto::LogPage> page) {
  reads_.erase(id);
  if (!page) return writer_.send(id, failure_frame(page.failure()));
  proto::ServerFrame frame;
  frame.mutable_done();
  writer_.send(id, std::move(frame), page->SerializeAsString());
}

}  // namespace tfaas
