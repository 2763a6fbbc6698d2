// One socket, from the enclave's side: its cipher, its session, and credit in both directions.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "boundary/layout.h"
#include "enclave/base/host_link.h"
#include "enclave/channel/cipher.h"
#include "enclave/channel/session.h"

namespace tfaas {

class Connection : public Transport {
 public:
  using SessionMaker = std::function<std::shared_ptr<Session>(Transport&)>;

  // It adds its id to `agenda` whenever it needs a call to advance().
  Connection(uint64_t id, std::unique_ptr<Cipher> cipher, HostLink& host, std::vector<uint64_t>& agenda);

  // For a caller's connection, whose protocol is known only after its handshake.
  void serve(SessionMaker make_session);
  // For one that the host has yet to open.
  void dial(std::shared_ptr<Session> session) { session_ = std::move(session); }

  // What the host says.
  void on_opened();
  void on_ciphertext(ByteView bytes);
  void add_credit(size_t bytes);
  void on_closed(const std::string& reason);

  // Reads and writes all that it can. False once it is over.
  bool advance();

  // For a caller's connection. Nothing while its last wait goes on with too little progress.
  std::optional<Wait> take_new_wait();
  void time_out();
  void go_away();
  void refuse_requests();
  // These two end it at the next advance(), whether or not the peer reads.
  void dismiss();
  void drop(const Failure& failure);
  [[nodiscard]] size_t held_bytes() const;

  void send(Bytes plaintext) override;
  [[nodiscard]] bool has_room() const override;
  void pause() override { is_paused_ = true; }
  void resume() override;
  void close() override;

 private:
  void schedule();
  [[nodiscard]] Wait waits_for() const;
  [[nodiscard]] bool can_read() const;
  void open_session();
  void read();
  void hand_over(ByteView plaintext);
  void end(const std::string& reason);
  void return_credit();
  void write();

  uint64_t id_;
  std::unique_ptr<Cipher> cipher_;
  HostLink& host_;
  std::vector<uint64_t>& agenda_;
  SessionMaker make_session_;
  bool is_scheduled_ = false;
  bool is_open_ = false;
  bool is_paused_ = false;
  bool is_closing_ = false;
  bool is_socket_gone_ = false;
  bool is_going_away_ = false;
  bool is_dropped_ = false;

  Wait wait_ = Wait::kHandshake;
  size_t read_in_wait_bytes_ = 0;
  size_t written_in_wait_bytes_ = 0;

  size_t uncredited_bytes_ = 0;
  std::optional<Bytes> unread_;  // What the session left when it paused.

  size_t credit_bytes_ = 0;
  std::deque<Bytes> unsent_;
  size_t sent_of_front_bytes_ = 0;
  size_t unsent_bytes_ = 0;

  std::shared_ptr<Session> session_;  // Last, so that it goes first.
};

}  // namespace tfaas
