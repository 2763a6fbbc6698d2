// One connection's ReadLogs requests. They may wait for long, so they go on beside its other requests.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "enclave/channel/frame_writer.h"

namespace tfaas {

class FrameLogs {
 public:
  FrameLogs(FrameWriter& writer, Registry& registry) : writer_(writer), registry_(registry) {}

  [[nodiscard]] bool contains(uint32_t id) const { return reads_.contains(id); }
  [[nodiscard]] size_t held_bytes() const;

  void begin(uint32_t id, const std::string& provider, const proto::ReadLogs& request);
  void cancel(uint32_t id) { reads_.erase(id); }
  // Answers those that wait, and lets no more wait, so that the client can leave.
  void stop_waiting();

 private:
  struct Read {
    std::optional<Logs::Watch> watch;  // For as long as an empty page is worth holding back.
    std::optional<proto::LogPage> empty_page;
  };

  void wake(uint32_t id);
  void answer(uint32_t id, Result<proto::LogPage> page);

  FrameWriter& writer_;
  Registry& registry_;
  std::map<uint32_t, std::shared_ptr<Read>> reads_;
  bool may_wait_ = true;
};

}  // namespace tfaas
