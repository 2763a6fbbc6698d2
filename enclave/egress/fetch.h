// One outbound request. Redirects and content codings are the API's to handle, so each hop is checked anew here.
#pragma once

#include "enclave/egress/connection_pool.h"

namespace tfaas {

class Fetch : public Exchange, private Http1Client::Listener {
 public:
  explicit Fetch(ConnectionPool& pool) : pool_(pool) {}
  ~Fetch() override;

  void apply(engine::Effect& effect) override;
  std::optional<engine::Event> take_event() override;
  [[nodiscard]] bool is_done() const override { return is_done_; }

 private:
  void start(engine::Effect& effect);

  void on_input_wanted(size_t taken_bytes) override;
  void on_input_too_large() override;
  void on_no_room() override;
  void write(engine::Effect& chunk) override;

  void on_response(const std::string& reason, const ResponseHead& head) override;
  bool on_response_body(ByteView bytes) override;
  void on_request_room() override { make_room(); }
  void on_traffic(size_t bytes_in, size_t bytes_out) override;
  void on_response_end(bool is_reusable) override;
  void on_failure(const std::string& reason, bool was_stale) override;

  ConnectionPool& pool_;
  Destination destination_;
  std::weak_ptr<Http1Client> client_;  // Until the response has ended.
  std::optional<std::string> undelivered_head_;
  bool is_done_ = false;
};

}  // namespace tfaas
