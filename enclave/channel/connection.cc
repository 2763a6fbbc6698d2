#include "enclave/channel/connection.h"

#include <algorithm>
#include <array>
#include <utility>

#include "enclave/base/limits.h"

namespace tfaas {
namespace {

constexpr size_t kTlsRecordBytes = 16 * kKiB;
constexpr size_t kRoomBytes = 128 * kKiB;
// A caller that does not read its replies gets no more requests read.
constexpr size_t kMaxUnsentBytes = kMiB;
// Back-pressure cannot hold back the outputs of calls that are already running, nor inputs that are collected whole.
constexpr size_t kMaxHeldBytes = 256 * kMiB;
// A request or a reply that moves this far gets its time anew, so a trickle does not.
constexpr size_t kProgressBytes = 16 * kKiB;

}  // namespace

Connection::Connection(uint64_t id, std::unique_ptr<Cipher> cipher, HostLink& host, std::vector<uint64_t>& agenda)
    : id_(id), cipher_(std::move(cipher)), host_(host), agenda_(agenda) {}

void Connection::serve(SessionMaker make_session) {
  make_session_ = std::move(make_session);
  on_opened();
}

void Connection::on_opened() {
  is_open_ = true;
  add_credit(boundary::kConnectionWindowBytes);
}

// What a server sent before it closed is still a reply. What a caller sent has nobody to be answered to.
void Connection::on_closed(const std::string& reason) {
  is_socket_gone_ = true;
  if (make_session_ || !is_open_) end(from_host(reason));
  schedule();
}

void Connection::end(const std::string& reason) {
  if (session_ && !is_closing_) session_->on_end(reason);
  close();
}

bool Connection::has_room() const { return unsent_bytes_ < kRoomBytes; }

void Connection::on_ciphertext(ByteView bytes) {
  if (is_closing_ || !is_open_) return;
  uncredited_bytes_ += bytes.size();
  if (uncredited_bytes_ > boundary::kConnectionWindowBytes) return close();
  cipher_->add_ciphertext(bytes);
  read();
  schedule();
}

void Connection::add_credit(size_t bytes) {
  credit_bytes_ = std::min(credit_bytes_ + bytes, boundary::kConnectionWindowBytes);
  schedule();
}

void Connection::send(Bytes plaintext) {
  if (is_closing_ || plaintext.empty()) return;
  unsent_bytes_ += plaintext.size();
  // Small replies share a TLS record.
  if (!unsent_.empty() && unsent_.back().size() + plaintext.size() <= kTlsRecordBytes) {
    unsent_.back() += plaintext;
  } else {
    unsent_.push_back(std::move(plaintext));
  }
  schedule();
}

void Connection::resume() {
  is_paused_ = false;
  schedule();
}

void Connection::close() {
  if (!std::exchange(is_closing_, true)) schedule();
}

void Connection::schedule() {
  if (!std::exchange(is_scheduled_, true)) agenda_.push_back(id_);
}

bool Connection::advance() {
  write();
  // What follows may free yet more, and so put this connection on the agenda again.
  is_scheduled_ = false;
  read();
  if (session_ && has_room() && !is_closing_) session_->on_room();
  if (make_session_ && held_bytes() > kMaxHeldBytes) {
    drop(too_large("One connection holds at most 256 MiB of requests and replies. Make fewer large calls at once."));
  }
  const bool had_room = has_room();
  write();
  if (!had_room && has_room()) schedule();
  return_credit();
  if (!is_closing_) return true;
  if (is_socket_gone_) return false;
  // A request that is given up need not be sent to its end, but a reply must be.
  if (make_session_ && !is_dropped_ && (!unsent_.empty() || cipher_->has_ciphertext())) return true;
  proto::EnclaveMessage message;
  message.mutable_closed()->set_connection(id_);
  host_.send(message);
  return false;
}

Wait Connection::waits_for() const {
  if (is_closing_) return Wait::kReader;
  const Wait wait = session_ ? session_->waits_for() : Wait::kHandshake;
  if (wait == Wait::kNothing || wait == Wait::kHandshake) return wait;
  if (!unsent_.empty() || (credit_bytes_ == 0 && cipher_->has_ciphertext())) return Wait::kReader;
  return wait == Wait::kIdle && is_going_away_ ? Wait::kLeaving : wait;
}

std::optional<Wait> Connection::take_new_wait() {
  const Wait wait = waits_for();
  // Only what earns an answer ends idleness, so that bytes which mean nothing cannot keep a connection.
  const bool has_progressed = (wait == Wait::kRequest && read_in_wait_bytes_ >= kProgressBytes) ||
                              (wait == Wait::kReader && written_in_wait_bytes_ >= kProgressBytes) ||
                              (wait == Wait::kIdle && written_in_wait_bytes_ > 0);
  if (wait == wait_ && !has_progressed) return std::nullopt;
  read_in_wait_bytes_ = written_in_wait_bytes_ = 0;
  return wait_ = wait;
}

void Connection::time_out() {
  if (wait_ == Wait::kIdle) return go_away();
  if (wait_ == Wait::kLeaving) return dismiss();
  drop({proto::ERROR_CODE_TIMEOUT,
        "The caller was too slow to send a request, or to read a reply. Check the network, and connect again."});
}

void Connection::go_away() {
  if (!std::exchange(is_going_away_, true) && session_ && !is_closing_) session_->go_away();
  schedule();
}

void Connection::refuse_requests() {
  go_away();
  if (!session_) close();
  if (!is_closing_) session_->refuse_requests();
}

void Connection::dismiss() {
  refuse_requests();
  drop({proto::ERROR_CODE_UNAVAILABLE, "The enclave needed this slow connection's place for another. Connect again."});
}

void Connection::drop(const Failure& failure) {
  if (session_ && !is_closing_) session_->give_up(failure);
  is_dropped_ = is_closing_ = true;
  schedule();
}

size_t Connection::held_bytes() const {
  const size_t input_bytes = cipher_->unread_ciphertext_bytes() + (unread_ ? unread_->size() : 0);
  return input_bytes + sent_of_front_bytes_ + unsent_bytes_ + (session_ ? session_->held_bytes() : 0);
}

bool Connection::can_read() const {
  return is_open_ && !is_paused_ && !is_closing_ && (!make_session_ || unsent_bytes_ < kMaxUnsentBytes);
}

void Connection::read() {
  if (unread_ && can_read()) hand_over(Bytes(std::exchange(unread_, std::nullopt).value()));
  std::array<char, kTlsRecordBytes>
      buffer;  // NOLINT(*-member-init): zeroing it costs more than a small call's decryption.
  while (can_read()) {
    const std::optional<ByteView> plaintext = cipher_->decrypt(buffer);
    if (!plaintext || (plaintext->empty() && is_socket_gone_)) return end(cipher_->reason_for_end());
    if (!session_ && cipher_->can_encrypt()) open_session();
    if (plaintext->empty()) return;
    read_in_wait_bytes_ += plaintext->size();
    hand_over(*plaintext);
  }
}

void Connection::open_session() {
  session_ = make_session_(*this);
  if (is_going_away_) session_->go_away();
}

void Connection::hand_over(ByteView plaintext) {
  const size_t taken_bytes = session_->receive(plaintext);
  if (is_paused_ || taken_bytes < plaintext.size()) unread_ = plaintext.substr(taken_bytes);
}

void Connection::return_credit() {
  if (uncredited_bytes_ < boundary::kCreditStepBytes || is_closing_) return;
  const size_t read_bytes = uncredited_bytes_ - cipher_->unread_ciphertext_bytes();
  // TLS itself answers some records, so a peer that reads nothing must not be able to send for ever.
  if (read_bytes < boundary::kCreditStepBytes || (cipher_->has_ciphertext() && unsent_.empty())) return;
  uncredited_bytes_ -= read_bytes;
  proto::EnclaveMessage message;
  message.mutable_credit()->set_connection(id_);
  message.mutable_credit()->set_bytes(static_cast<uint32_t>(read_bytes));
  host_.send(message);
}

// Encrypts only as fast as credit lets the result leave.
void Connection::write() {
  // Not on the stack, where each call would probe all of its pages. The enclave's lock guards it.
  static std::array<char, boundary::kMaxRecordBytes> buffer;
  while (credit_bytes_ > 0) {
    const bool has_plaintext = !unsent_.empty() && cipher_->can_encrypt();
    if (has_plaintext && !cipher_->has_ciphertext()) {
      const ByteView piece = ByteView(unsent_.front()).substr(sent_of_front_bytes_, 3 * kTlsRecordBytes);
      cipher_->encrypt(piece);
      unsent_bytes_ -= piece.size();
      written_in_wait_bytes_ += piece.size();
      sent_of_front_bytes_ += piece.size();
      if (sent_of_front_bytes_ == unsent_.front().size()) {
        unsent_.pop_front();
        sent_of_front_bytes_ = 0;
      }
    }
    if (is_closing_ && unsent_.empty()) cipher_->close();
    const ByteView ciphertext =
        cipher_->take_ciphertext(std::span(buffer).first(std::min(buffer.size(), credit_bytes_)));
    if (ciphertext.empty() && !has_plaintext) return;
    credit_bytes_ -= ciphertext.size();
    host_.send_socket_bytes(id_, ciphertext);
  }
}

}  // namespace tfaas
