// Reads and commits in one generation.
//
// A partition's reads go out together, and each of its commits goes alone. So no redirect or retry can change the
// order in which they take effect. Different partitions never wait for each other.
#pragma once

#include <deque>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "host/redis/client.h"
#include "host/redis/index.h"
#include "host/store/store.h"

namespace tfaas::host::redis {

class Records {
 public:
  Records(Client& client, Index& index, std::string generation)
      : client_(client),
        index_(index),
        generation_(std::move(generation)),
        hold_timer_(client.loop(), [this] { release_held(); }) {}

  // As for a Store.
  void submit(proto::StoreRequest request, Store::Callback on_reply);

 private:
  struct Job {
    proto::StoreRequest request;
    Store::Callback on_reply;
    uint64_t deadline_ms;
  };
  struct Lane {
    std::string partition;
    std::string key;
    uint16_t slot = 0;
    std::deque<Job> waiting;
    size_t reads_in_flight = 0;
    // The first that waits is in flight.
    bool is_committing = false;
  };

  void advance(Lane& lane);
  void get(Lane& lane, Job job);
  // `passed_mark` is one that the index has shown to be out of date.
  void commit(Lane& lane, const std::string& passed_mark);
  void ask_index(Lane& lane, const std::string& mark);
  void release_held();
  void end_commit(Lane& lane, const std::string& failure, bool is_conflict = false);
  void fail_overdue(Lane& lane, const std::string& failure);

  Client& client_;
  Index& index_;
  std::string generation_;
  // One for each partition that this node has used.
  std::unordered_map<std::string, Lane> lanes_;
  // Those whose commit waits for a backup.
  std::vector<Lane*> held_;
  Timer hold_timer_;
};

}  // namespace tfaas::host::redis
