#include "enclave/envelope/envelope.h"

#include <utility>

#include "enclave/crypto/symmetric.h"
#include "enclave/envelope/envelopes.h"

namespace tfaas {
namespace {

constexpr char kEnvelopeVersion = 1;
constexpr size_t kAddressBytes = 1 + kEnvelopeKeyIdBytes;
constexpr size_t kEncapsulatedKeyBytes = 65;
constexpr size_t kEnvelopeIdBytes = 16;

Failure not_an_envelope() {
  return bad_input("This is not an envelope that this host can read. Seal it with the host's version of tfaas.");
}

Failure unknown_key(bool may_be_another_nodes) {
  return {.code = proto::ERROR_CODE_NOT_FOUND,
          .message =
              "This enclave does not have the key that the envelope is sealed to. It is for another node or realm, or "
              "from before a restart or an upgrade. Attest, and seal it again if it is safe to repeat.",
          .is_misdirected = may_be_another_nodes};
}

void apply_to(Call& carrier, engine::Effect effect) { carrier.apply(effect); }

}  // namespace

Envelope::Envelope(Envelopes& envelopes, const CallRef& carrier, std::string only_provider)
    : envelopes_(envelopes), carrier_(carrier), only_provider_(std::move(only_provider)) {}

void Envelope::schedule() {
  if (!std::exchange(is_scheduled_, true)) envelopes_.agenda_.push_back(weak_from_this());
}

void Envelope::send(Bytes plaintext) {
  if (is_closed_) return;
  unsent_ += plaintext;
  schedule();
}

void Envelope::resume() {
  is_paused_ = false;
  schedule();
}

void Envelope::close() {
  is_closed_ = true;
  schedule();
}

void Envelope::advance() {
  is_scheduled_ = false;
  const CallRef carrier = carrier_.lock();
  if (!carrier) return;
  if (carrier->is_awaited()) serve(*carrier);
  if (!carrier->is_awaited()) {
    // This frees the envelope, and so gives up its call.
    carrier->describe_reader(0, false);
    return carrier->detach();
  }
  // Only a call that is running has a deadline of its own.
  const bool is_running = session_ && !is_paused_ && session_->waits_for() == Wait::kNothing;
  const size_t held_bytes = opener_.held_bytes() + unread_.size() + (session_ ? session_->held_bytes() : 0);
  carrier->describe_reader(held_bytes, !is_running);
}

void Envelope::serve(Call& carrier) {
  take_events(carrier);
  if (const Result<> status = read(carrier); !status) {
    if (!session_) return refuse_in_the_clear(carrier, status.failure());
    session_->give_up(status.failure());
  }
  if (session_) write(carrier);
}

void Envelope::take_events(Call& carrier) {
  while (const std::optional<engine::Event> event = carrier.take_event()) {
    if (event->kind == engine::EventKind::kRoom) has_room_ = true;
    if (event->kind != engine::EventKind::kInput) continue;
    is_input_wanted_ = false;
    opener_.add(event->data, event->number != 0);
  }
}

// It asks for more of the body only once the session has taken all that came before.
Result<> Envelope::read(Call& carrier) {
  while (!is_paused_ && !is_over()) {
    if (session_) unread_.erase(0, session_->receive(unread_));
    if (!unread_.empty() || is_paused_ || is_over()) break;
    if (opener_.is_done()) {
      if (session_->waits_for() == Wait::kNothing) break;
      return bad_input("The envelope ends before its request does. Seal it with the host's version of tfaas.");
    }
    Result<bool> has_read = receiver_ ? read_chunk() : read_header();
    if (!has_read) return has_read.failure();
    if (*has_read) continue;
    if (!std::exchange(is_input_wanted_, true)) apply_to(carrier, {.kind = engine::EffectKind::kRead});
    break;
  }
  return Ok{};
}

Result<bool> Envelope::read_header() {
  Result<std::optional<Bytes>> taken = opener_.take_header(kAddressBytes + kEncapsulatedKeyBytes);
  if (!taken) return not_an_envelope();
  if (!taken->has_value()) return false;
  const ByteView header = **taken;
  if (header[0] != kEnvelopeVersion) return not_an_envelope();

  const ByteView key_id = header.substr(1, kEnvelopeKeyIdBytes);
  node_key_ = envelopes_.node_keys_.find(key_id, envelopes_.clock_.now());
  if (!node_key_ && key_id != envelopes_.realm_key_id_)
    return unknown_key(envelopes_.gateway_.registry().is_store_shared());
  const crypto::HpkeRecipient& key = node_key_ ? node_key_->recipient : envelopes_.attester_.envelope_key();
  encapsulated_key_ = header.substr(kAddressBytes);
  receiver_ = key.accept(crypto::transcript({"tfaas/1 envelope", header.substr(0, kAddressBytes)}), encapsulated_key_);
  if (!receiver_) return not_an_envelope();
  return true;
}

Result<bool> Envelope::read_chunk() {
  Result<std::optional<Bytes>> chunk = opener_.open_next(*receiver_);
  if (!chunk) return chunk.failure();
  if (!chunk->has_value()) return false;
  unread_ = std::move(**chunk);
  if (!session_) open_session();
  return true;
}

void Envelope::open_session() {
  const Bytes id = receiver_->export_secret("tfaas/1 request id", kEnvelopeIdBytes);
  // Longer than any TLS exporter, so that a proof for one cannot stand in for the other.
  Bytes binding =
      crypto::transcript({"tfaas/1 envelope", receiver_->export_secret("tfaas/1 binding", crypto::kKeyBytes)});
  sealer_.emplace(*receiver_, encapsulated_key_);
  Gateway& gateway = envelopes_.gateway_;
  session_ = std::make_shared<FrameSession>(static_cast<Transport&>(*this), std::move(binding), envelopes_.attester_,
                                            gateway.registry(), gateway, RealmRequests());
  session_->serve_sealed({.request_id = to_hex(id), .only_provider = only_provider_});
  if (!node_key_) return;
  const Result<> claimed = std::exchange(node_key_, nullptr)->claim(id, envelopes_.clock_.now());
  if (!claimed) session_->give_up(claimed.failure());
}

// All output goes to the carrier at once, where its connection counts it. Only credit waits for room.
void Envelope::write(Call& carrier) {
  const bool is_last = is_over();
  if (is_last || !unsent_.empty()) {
    Bytes sealed = sealer_->seal(std::exchange(unsent_, {}), is_last);
    if (!carrier.is_streaming()) {
      if (is_last) return answer_with(carrier, std::move(sealed));
      apply_to(carrier,
               {.kind = engine::EffectKind::kStartStream, .number = 200, .text = to_lines({}, sealed_headers())});
    }
    has_room_ = false;
    carrier.write_unasked(std::move(sealed));
  }
  if (is_last) return carrier.finish(Value{});
  if (has_room_) session_->return_output_credit();
}

}  // namespace tfaas
