#include "enclave/channel/connection.h"

#include <algorithm>
#include <array>
#include <utility>

#include "enclave/base/limits.h"

namespace tfaas {
namespace {

// A peer that does not read its replies gets no more requests read.
constexpr size_t kMaxUnsentBytes = kMiB;

}  // namespace

Connection::Connection(uint64_t id, const TlsContext& context, HostLink& host, Owner& owner)
    : id_(id), host_(host), owner_(owner), tls_(context) {}

void Connection::on_ciphertext(ByteView bytes) {
  if (is_closing_) return;
  uncredited_bytes_ += bytes.size();
  if (uncredited_bytes_ > boundary::kConnectionWindowBytes) return close();
  tls_.add_ciphertext(bytes);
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
  is_closing_ = true;
  schedule();
}

void Connection::schedule() {
  if (!std::exchange(is_scheduled_, true)) owner_.schedule(id_);
}

bool Connection::advance() {
  write();
  is_scheduled_ = false;
  read();
  // What a handshake step has just produced.
  write();
  return_credit();
  if (!is_closing_ || !unsent_.empty() || tls_.has_ciphertext()) return true;
  proto::EnclaveMessage message;
  message.mutable_closed()->set_connection(id_);
  host_.send(message);
  return false;
}

bool Connection::can_read() const { return !is_paused_ && !is_closing_ && unsent_bytes_ < kMaxUnsentBytes; }

void Connection::read() {
  if (unread_ && can_read()) hand_over(Bytes(std::exchange(unread_, std::nullopt).value()));
  std::array<char, kTlsRecordBytes> buffer;  // NOLINT(*-member-init): zeroing it costs more than a small call's decryption.
  while (can_read()) {
    const std::optional<ByteView> plaintext = tls_.decrypt(buffer);
    if (!plaintext) return close();
    if (plaintext->empty()) return;
    if (!session_) session_ = owner_.open_session(*this, tls_);
    hand_over(*plaintext);
  }
}

void Connection::hand_over(ByteView plaintext) {
  const size_t taken_bytes = session_->receive(plaintext);
  if (is_paused_ || taken_bytes < plaintext.size()) unread_ = plaintext.substr(taken_bytes);
}

void Connection::return_credit() {
  if (uncredited_bytes_ < boundary::kCreditStepBytes || is_closing_) return;
  const size_t read_bytes = uncredited_bytes_ - tls_.unread_ciphertext_bytes();
  // TLS itself answers some records, so a peer that reads nothing must not be able to send for ever.
  if (read_bytes < boundary::kCreditStepBytes || (tls_.has_ciphertext() && unsent_.empty())) return;
  uncredited_bytes_ -= read_bytes;
  proto::EnclaveMessage message;
  message.mutable_credit()->set_connection(id_);
  message.mutable_credit()->set_bytes(static_cast<uint32_t>(read_bytes));
  host_.send(message);
}

// Encrypts only as fast as credit lets the result leave.
void Connection::write() {
  std::array<char, boundary::kMaxRecordBytes> buffer;  // NOLINT(*-member-init): as in read().
  while (credit_bytes_ > 0) {
    if (!unsent_.empty() && !tls_.has_ciphertext()) {
      const ByteView piece = ByteView(unsent_.front()).substr(sent_of_front_bytes_, 3 * kTlsRecordBytes);
      tls_.encrypt(piece);
      unsent_bytes_ -= piece.size();
      sent_of_front_bytes_ += piece.size();
      if (sent_of_front_bytes_ == unsent_.front().size()) {
        unsent_.pop_front();
        sent_of_front_bytes_ = 0;
      }
    }
    if (is_closing_ && unsent_.empty()) tls_.close();
    const ByteView ciphertext = tls_.take_ciphertext(std::span(buffer).first(std::min(buffer.size(), credit_bytes_)));
    if (ciphertext.empty() && unsent_.empty()) return;
    credit_bytes_ -= ciphertext.size();
    host_.send_socket_bytes(id_, ciphertext);
  }
}

}  // namespace tfaas
