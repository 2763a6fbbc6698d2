// One socket, from the enclave's side: TLS, and credit in both directions.
#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "boundary/layout.h"
#include "enclave/base/host_link.h"
#include "enclave/channel/session.h"
#include "enclave/channel/tls.h"

namespace tfaas {

class Connection : public Transport {
 public:
  class Owner {
   public:
    virtual ~Owner() = default;
    // Called after the handshake.
    virtual std::shared_ptr<Session> open_session(Transport& transport, const Tls& tls) = 0;
    // Asks for a call to advance(), once the stack has unwound.
    virtual void schedule(uint64_t connection) = 0;
  };

  Connection(uint64_t id, const TlsContext& context, HostLink& host, Owner& owner);

  void on_ciphertext(ByteView bytes);
  void add_credit(size_t bytes);
  // Reads and writes all that it can. False once it has told the host to close the socket.
  bool advance();

  void send(Bytes plaintext) override;
  void pause() override { is_paused_ = true; }
  void resume() override;
  void close() override;

 private:
  void schedule();
  [[nodiscard]] bool can_read() const;
  void read();
  void hand_over(ByteView plaintext);
  void return_credit();
  void write();

  uint64_t id_;
  HostLink& host_;
  Owner& owner_;
  Tls tls_;
  bool is_scheduled_ = false;
  bool is_paused_ = false;
  bool is_closing_ = false;

  size_t uncredited_bytes_ = 0;
  std::optional<Bytes> unread_;  // What the session left when it paused.

  size_t credit_bytes_ = boundary::kConnectionWindowBytes;
  std::deque<Bytes> unsent_;
  size_t sent_of_front_bytes_ = 0;
  size_t unsent_bytes_ = 0;

  std::shared_ptr<Session> session_;  // Last, so that it goes first.
};

}  // namespace tfaas
