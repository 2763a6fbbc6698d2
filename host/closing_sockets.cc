#include "host/closing_sockets.h"

#include <linux/sockios.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <utility>

namespace tfaas::host {
namespace {

constexpr uint64_t kMaxLingerMs = 30'000;
constexpr uint64_t kLingerAfterDeliveryMs = 4'000;
constexpr uint64_t kSweepMs = 500;

bool has_delivered_all(uv_stream_t* stream) {
  if (uv_stream_get_write_queue_size(stream) > 0) return false;
  uv_os_fd_t fd = -1;
  int unacknowledged_bytes = 0;
  uv_fileno(reinterpret_cast<uv_handle_t*>(stream), &fd);
  // The FIN counts as one.
  return ioctl(fd, SIOCOUTQ, &unacknowledged_bytes) != 0 || unacknowledged_bytes <= 1;
}

}  // namespace

void ClosingSockets::add(Tcp tcp, Allowance::Slot slot) {
  uv_stream_t* stream = tcp->stream();
  stream->data = this;
  const auto lend_buffer = [](uv_handle_t* handle, size_t, uv_buf_t* buffer) {
    auto& memory = owner_of<ClosingSockets>(handle)->ignored_input_;
    *buffer = {memory.data(), memory.size()};
  };
  uv_read_stop(stream);
  const int status = uv_read_start(stream, lend_buffer, [](uv_stream_t* peer, ssize_t count, const uv_buf_t*) {
    if (count < 0) owner_of<ClosingSockets>(peer)->sockets_.erase(peer);
  });
  if (status != 0) return;
  shut_down_writing(tcp);
  if (sockets_.empty()) sweeper_.start(kSweepMs);
  sockets_[stream] = {.tcp = std::move(tcp), .slot = std::move(slot), .deadline_ms = uv_now(&loop_) + kMaxLingerMs};
}

bool ClosingSockets::are_delivered() const {
  return std::ranges::all_of(sockets_, [](const auto& entry) { return has_delivered_all(entry.first); });
}

void ClosingSockets::sweep() {
  const uint64_t now_ms = uv_now(&loop_);
  for (auto& [stream, closing] : sockets_) {
    if (closing.is_delivered || !has_delivered_all(stream)) continue;
    closing.is_delivered = true;
    closing.deadline_ms = std::min(closing.deadline_ms, now_ms + kLingerAfterDeliveryMs);
  }
  std::erase_if(sockets_, [&](const auto& entry) { return entry.second.deadline_ms <= now_ms; });
  if (!sockets_.empty()) sweeper_.start(kSweepMs);
}

}  // namespace tfaas::host
