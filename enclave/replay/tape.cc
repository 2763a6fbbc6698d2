#include "enclave/replay/tape.h"

#include "enclave/base/limits.h"
#include "enclave/crypto/symmetric.h"
#include "enclave/replay/messages.h"

namespace tfaas {
namespace {

constexpr size_t kMaxTapeBytes = kMiB;
constexpr size_t kEventOverheadBytes = 64;
constexpr size_t kSecretMarkBytes = 2;

bool leaves_the_function(proto::SandboxEffect::Kind kind) {
  using Message = proto::SandboxEffect;
  return kind != Message::READ && kind != Message::LINGER && kind != Message::FORGET && kind != Message::WAKE_AT;
}

}  // namespace

Tape::Tape(const Function& function, const std::string& request_id, std::function<void(Bytes)> keep)
    : keep_(std::move(keep)) {
  call_.set_request_id(request_id);
  call_.set_hash(function.hash);
  for (const auto& [name, value] : function.secrets) {
    const Bytes digest = crypto::sha256(crypto::transcript({"tfaas/1 secret mark", function.id, name, value}));
    call_.mutable_secret_marks()->append(digest, 0, kSecretMarkBytes);
  }
}

void Tape::before(engine::Event& event) {
  if (size_bytes_ == 0) {
    event.seed = crypto::random_bytes(crypto::kKeyBytes);
    call_.set_started_at_ms(event.now_ms);
  }
  call_.set_is_cut_short(true);
  size_bytes_ += kEventOverheadBytes + event.text.size() + event.data.size();
  if (size_bytes_ > kMaxTapeBytes) return call_.clear_events();
  *call_.add_events() = to_message(event);
}

void Tape::after(std::vector<engine::Effect>& effects) {
  call_.set_is_cut_short(false);
  if (call_.events().empty()) return;
  for (const engine::Effect& effect : effects) {
    const std::optional<proto::SandboxEffect> head = head_of(effect);
    if (!head || !leaves_the_function(head->kind())) continue;
    Bytes& digest = effect.id % 2 == 1 ? *call_.mutable_output_sha256() : *call_.mutable_requests_sha256();
    const ByteView data = effect.kind == engine::EffectKind::kThrow ? ByteView() : effect.data;
    digest =
        crypto::sha256(crypto::transcript({"tfaas/1 effect", digest, head->SerializeAsString(), crypto::sha256(data)}));
  }
}

void Tape::on_result(const Failure* failure) {
  if (std::exchange(has_result_, true)) return;
  if (failure != nullptr)
    call_.set_error_code(std::string_view(proto::ErrorCode_Name(failure->code)).substr(std::size("ERROR_CODE")));
  seal();
}

void Tape::on_end() {
  has_ended_ = true;
  seal();
}

void Tape::seal() {
  if (has_result_ && has_ended_ && keep_) std::exchange(keep_, nullptr)(call_.SerializeAsString());
}

}  // namespace tfaas
