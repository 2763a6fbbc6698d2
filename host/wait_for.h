#pragma once

#include <uv.h>

#include <optional>
#include <utility>

namespace tfaas::host {

// Runs the loop until the callback that `begin` is given has been called. Not for use from a callback of that loop.
template <typename Value, typename Begin>
Value wait_for(uv_loop_t& loop, const Begin& begin) {
  std::optional<Value> value;
  begin([&value, &loop](const Value& given) {
    value = given;
    // Or the loop would sleep once more, if a timer has brought the value.
    uv_stop(&loop);
  });
  do {
    uv_run(&loop, UV_RUN_DEFAULT);
  } while (!value);
  return std::move(*value);
}

}  // namespace tfaas::host
