#pragma once

#include <uv.h>

#include <functional>
#include <utility>

#include "host/uv_handle.h"

namespace tfaas::host {

class SignalWatcher {
 public:
  SignalWatcher(uv_loop_t& loop, int signal, std::function<void()> on_signal)
      : on_signal_(std::move(on_signal)), handle_(loop, this, uv_signal_init) {
    const auto call = [](uv_signal_t* handle, int) { owner_of<SignalWatcher>(handle)->on_signal_(); };
    check_uv(uv_signal_start(handle_.get(), call, signal), "cannot watch for a signal");
  }

 private:
  std::function<void()> on_signal_;
  UvHandle<uv_signal_t> handle_;
};

}  // namespace tfaas::host
