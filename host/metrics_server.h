// /healthz, /readyz and /metrics, over plain HTTP/1.1 with one request on each connection.
#pragma once

#include <uv.h>

#include <list>
#include <memory>
#include <string>

#include "host/listener.h"
#include "tfaas/boundary.pb.h"

namespace tfaas::host {

class MetricsServer {
 public:
  class Source {
   public:
    virtual ~Source() = default;
    [[nodiscard]] virtual bool is_ready() const = 0;
    [[nodiscard]] virtual bool has_store() const = 0;
    // Only while it is ready. on_stats() may follow.
    virtual void ask_for_stats() = 0;
    [[nodiscard]] virtual std::string render(const proto::Stats* stats) const = 0;
  };

  MetricsServer(uv_loop_t& loop, const Address& address, Source& source);
  ~MetricsServer();

  [[nodiscard]] const std::string& address() const { return listener_.address(); }
  void on_stats(const proto::Stats& stats);

 private:
  class Probe;

  void accept();

  uv_loop_t& loop_;
  Source& source_;
  Listener listener_;
  std::list<std::unique_ptr<Probe>> probes_;  // Oldest first.
};

}  // namespace tfaas::host
