#pragma once

#include <functional>

#include "host/redis/index.h"

namespace tfaas::host::redis {

// Gives all records of the view's current generation, as of one instant, some at a time. Runs the loop, and throws.
//
// It begins a move that never finishes. Commits wait while the servers copy each partition into that move's generation,
// which is then read at leisure. If this process dies, the nodes remove the copy.
void read_snapshot(uv_loop_t& loop, const proto::RedisOptions& options, const Index::View& view,
                   const std::function<void(const proto::Commit&)>& on_records);

}  // namespace tfaas::host::redis
