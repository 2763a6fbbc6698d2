// For tests: a host whose store is a map, which the test may then tamper with.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <vector>

#include "enclave/storage/host_store.h"

namespace tfaas {

class MemoryHost : public HostLink {
 public:
  void send(const proto::EnclaveMessage& message) override { requests_.push_back(message.store_request()); }
  void send_socket_bytes(uint64_t, ByteView) override {}

  // Answers the oldest request. False if there is none.
  bool step() {
    if (requests_.empty()) return false;
    proto::StoreReply reply = answer(requests_.front());
    if (meddle) meddle(requests_.front(), reply);
    requests_.pop_front();
    store.on_reply(std::move(reply));
    return true;
  }

  // Carries out the requests so far, and leaves it to the test to deliver their replies.
  std::vector<proto::StoreReply> hold_replies() {
    std::vector<proto::StoreReply> replies;
    for (const proto::StoreRequest& request : std::exchange(requests_, {})) replies.push_back(answer(request));
    return replies;
  }

  // Answers requests until the task is done.
  template <typename T>
  T finish(const Task<T>& task) {
    while (!task.await_ready()) {
      if (!step()) throw std::logic_error("the task waits for nothing");
    }
    return task.await_resume();
  }

  HostStore store{*this};
  std::map<Bytes, Bytes> records;
  std::map<Bytes, Bytes> source_records;
  std::optional<Bytes> sealed_realm;
  size_t read_count = 0;
  bool fails_reads = false;
  // This many writes succeed, and the rest are reported to have failed.
  size_t writes_left = SIZE_MAX;
  bool applies_failed_writes = false;
  // It applies a commit, and says that it did not.
  bool feigns_conflicts = false;
  // May change each reply that step() gives, after the request has been carried out.
  std::function<void(const proto::StoreRequest&, proto::StoreReply&)> meddle;

 private:
  proto::StoreReply answer(const proto::StoreRequest& request) {
    proto::StoreReply reply;
    reply.set_id(request.id());
    if (request.has_get()) {
      ++read_count;
      if (fails_reads) reply.set_error("connection refused");
      const auto& shelf = request.is_for_source() ? source_records : records;
      if (shelf.contains(request.get())) reply.set_value(shelf.at(request.get()));
      return reply;
    }
    for (const proto::Expectation& expected : request.commit().expectations()) {
      const auto found = records.find(expected.name());
      const bool holds = found == records.end()
                             ? expected.ending().empty()
                             : !expected.ending().empty() && found->second.ends_with(expected.ending());
      if (!holds) reply.set_is_conflict(true);
    }
    if (reply.is_conflict()) return reply;
    if (feigns_conflicts) reply.set_is_conflict(true);
    if (writes_left == 0) reply.set_error("disk full");
    if (writes_left == 0 && !applies_failed_writes) return reply;
    writes_left -= writes_left > 0 ? 1 : 0;
    if (request.has_save_sealed_realm()) sealed_realm = request.save_sealed_realm();
    for (const proto::Put& put : request.commit().puts()) records[put.name()] = put.value();
    for (const Bytes& name : request.commit().deletes()) records.erase(name);
    return reply;
  }

  std::deque<proto::StoreRequest> requests_;
};

// "ok", or the failure's code.
template <typename T>
std::string outcome_of(const Result<T>& result) {
  return result ? "ok" : name_of(result.failure().code);
}

}  // namespace tfaas
