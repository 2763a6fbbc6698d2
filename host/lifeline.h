// For a disposable host: notices that whoever started it has gone, however that came about, as stdin then closes.
#pragma once

#include <unistd.h>
#include <uv.h>

#include <functional>
#include <utility>

#include "host/uv_handle.h"

namespace tfaas::host {

class Lifeline {
 public:
  Lifeline(uv_loop_t& loop, std::function<void()> on_cut)
      : on_cut_(std::move(on_cut)), handle_(loop, this, uv_poll_init, STDIN_FILENO) {
    const auto call = [](uv_poll_t* handle, int, int) { owner_of<Lifeline>(handle)->on_cut_(); };
    check_uv(uv_poll_start(handle_.get(), UV_READABLE, call), "cannot watch stdin");
  }

 private:
  std::function<void()> on_cut_;
  UvHandle<uv_poll_t> handle_;
};

}  // namespace tfaas::host
