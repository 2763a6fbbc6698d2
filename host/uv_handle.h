#pragma once

#include <uv.h>

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

namespace tfaas::host {

inline void check_uv(int status, const std::string& action) {
  if (status < 0) throw std::runtime_error(action + ": " + uv_strerror(status));
}

// Owns a libuv handle, whose memory must outlive its owner until the loop has closed it.
template <typename Handle>
class UvHandle {
 public:
  template <typename Init, typename... Arguments>
  UvHandle(uv_loop_t& loop, void* owner, Init init, Arguments... arguments) {
    auto handle = std::make_unique<Handle>();
    check_uv(init(&loop, handle.get(), arguments...), "cannot make an event source");
    handle->data = owner;
    handle_ = handle.release();
  }
  UvHandle(const UvHandle&) = delete;
  UvHandle& operator=(const UvHandle&) = delete;
  ~UvHandle() {
    handle_->data = nullptr;
    uv_close(reinterpret_cast<uv_handle_t*>(handle_),
             [](uv_handle_t* closed) { delete reinterpret_cast<Handle*>(closed); });
  }

  [[nodiscard]] Handle* get() const { return handle_; }
  [[nodiscard]] uv_stream_t* stream() const { return reinterpret_cast<uv_stream_t*>(handle_); }

 private:
  Handle* handle_ = nullptr;
};

// Gives libuv's status. A handle must be closed even when spawning fails, so there is one either way.
inline int spawn_process(uv_loop_t& loop, void* owner, const uv_process_options_t& options,
                         std::optional<UvHandle<uv_process_t>>& handle) {
  int status = 0;
  handle.emplace(loop, owner, [&](uv_loop_t* on_loop, uv_process_t* process) {
    status = uv_spawn(on_loop, process, &options);
    return 0;
  });
  return status;
}

using Tcp = std::unique_ptr<UvHandle<uv_tcp_t>>;

// Sends FIN after all that was written.
inline void shut_down_writing(const Tcp& tcp) {
  auto* request = new uv_shutdown_t;
  if (uv_shutdown(request, tcp->stream(), [](uv_shutdown_t* done, int) { delete done; }) != 0) delete request;
}

// Null once the UvHandle is gone, which only a request's callback can see.
template <typename Owner, typename Handle>
Owner* owner_of(const Handle* handle) {
  return static_cast<Owner*>(handle->data);
}

}  // namespace tfaas::host
