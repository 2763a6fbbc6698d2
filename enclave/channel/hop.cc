#include "enclave/channel/hop.h"

#include <algorithm>

#include "enclave/accounting/receipt.h"
#include "enclave/scheduler/failures.h"

namespace tfaas {
namespace {

using engine::EventKind;

Failure hop_cancelled(bool may_have_run) {
  return {proto::ERROR_CODE_UNAVAILABLE,
          "The call that made this one has ended, or its caller has gone. Await it, or pass it to ctx.waitUntil.",
          may_have_run};
}

std::string id_in(const Function& function, const proto::Callee& callee) {
  return (callee.provider().empty() ? std::string(provider_of(function.id)) : callee.provider()) + "/" + callee.name();
}

// `target` is a name or an id, and may repeat the pin that the manifest has.
const proto::Callee* find_callee(const Function& function, const std::string& target) {
  const std::string name = target.substr(0, target.find('@'));
  const std::string id =
      name.find('/') == std::string::npos ? std::string(provider_of(function.id)) + "/" + name : name;
  const proto::Callee* found = nullptr;
  for (const proto::Callee& callee : function.manifest.calls()) {
    // One function can be listed by name and by id, and the unpinned must not lift the other's pin.
    if (id_in(function, callee) == id && (found == nullptr || found->hash().empty())) found = &callee;
  }
  const bool has_other_pin =
      found != nullptr && name.size() < target.size() && target != name + "@sha256:" + to_hex(found->hash());
  return has_other_pin ? nullptr : found;
}

}  // namespace

Hop::Hop(Gateway& gateway, CallRef parent) : gateway_(gateway), parent_(std::move(parent)) {
  if (parent_ && parent_->receipt) receipt_ = std::make_shared<Receipt>(parent_->receipt.get());
}

Hop::~Hop() {
  if (callee_ && callee_->is_awaited()) callee_->abandon();
}

Result<CallRequest> Hop::request_for(const engine::Effect& effect) const {
  if (!parent_ || !parent_->may_call_others()) return hop_cancelled(false);
  if (effect.is_too_large) return input_too_large();
  const Function& function = *parent_->function;
  const proto::Callee* callee = find_callee(function, effect.text.substr(0, effect.text.find('\n')));
  if (callee == nullptr) return unauthorized("It is not in this function's `calls`. Add it to its config.");
  if (parent_->depth >= kMaxCallDepth) {
    return too_large("A chain of calls is at most 16 deep. Look for functions that call each other without end.");
  }
  return CallRequest{.provider = std::string(provider_of(function.id)),
                     .function_id = id_in(function, *callee),
                     .hash = callee->hash(),
                     .declared_input_bytes = effect.data.size(),
                     .caller = Caller{.kind = Caller::Kind::kFunction, .id = function.id, .hash = function.hash}};
}

void Hop::apply(engine::Effect& effect) {
  if (effect.kind != engine::EffectKind::kInvoke || callee_) return;
  Result<CallRequest> request = request_for(effect);
  if (!request) return fail(request.failure());
  // Held here too, as the input waits outside any sandbox while the callee loads.
  if (!hold(effect.data.size())) return fail(overloaded());
  callee_ = gateway_.new_call(*this, 0);
  callee_->depth = parent_->depth + 1;
  callee_->input = effect.data_is_text ? Call::Input::kJson : Call::Input::kBytes;
  callee_input_ = std::move(effect.data);
  if (receipt_) describe_for_receipt(*request, effect.text);
  gateway_.admit(callee_, std::move(*request));
}

void Hop::describe_for_receipt(const CallRequest& request, std::string_view lines) {
  callee_->receipt = receipt_;
  CallFacts& facts = receipt_->facts();
  facts.function_id = request.function_id;
  facts.request_id = callee_->request_id;
  take_line(lines);
  const std::optional<Bytes> salt = from_hex(take_line(lines));
  if (salt && salt->size() == facts.salt.size()) facts.salt = *salt;
}

void Hop::on_admitted(Call& call) {
  call.add_input(std::exchange(callee_input_, {}));
  call.end_input();
  std::ignore = hold(0);
  gateway_.submit(callee_);
}

// In the form of Call.input_streams in channel.proto.
void Hop::on_chunk(Call& call, Value chunk) {
  Bytes prefix(1, static_cast<char>(chunk.is_json ? proto::ENCODING_JSON : proto::ENCODING_BYTES));
  append_u32_be(prefix, chunk.bytes.size());
  add_input(prefix);
  add_input(chunk.bytes);
  call.make_room();
}

void Hop::on_result(Call& call, Result<Value> result) {
  for (const auto& state : call.states) parent_->note_state(state);
  if (!result) return fail(result.failure());
  add_input(result->bytes);
  if (outcome_) return;
  end_input();
  const bool is_json = !call.is_streaming() && result->is_json;
  outcome_ = {.kind = EventKind::kResponse, .text = call.is_streaming() ? "values" : "", .data_is_text = is_json};
  stir();
}

void Hop::fail(const Failure& failure) {
  if (outcome_ || is_done_) return;
  drop_input();
  if (receipt_ && !callee_) receipt_->close(nullptr, &failure);
  outcome_ = {.kind = EventKind::kAbort,
              .id = id(),
              .number = failure.may_have_run ? 1.0 : 0.0,
              .text = name_of(failure.code) + "\n" + (callee_ ? callee_->request_id : ""),
              .data = failure.message,
              .data_is_text = true};
  stir();
}

void Hop::give_up(const Failure& failure) {
  if (!callee_ || !callee_->is_awaited()) return fail(failure);
  callee_->stop(failure);
}

void Hop::on_call_end(bool is_out_of_time) {
  if (!callee_ || !callee_->is_awaited()) return;
  if (!is_out_of_time) return give_up(hop_cancelled(true));
  give_up({proto::ERROR_CODE_TIMEOUT, "The call that made this one ran out of time.", true});
  callee_->cut_short();
}

void Hop::on_input_too_large() {
  give_up({proto::ERROR_CODE_TOO_LARGE, "Its values are past the limit of 32 MiB for one output.", true});
}

void Hop::on_no_room() {
  give_up({proto::ERROR_CODE_UNAVAILABLE, "The function's calls and fetches hold too much unread data.",
           callee_ != nullptr});
}

std::optional<engine::Event> Hop::take_event() {
  std::optional<engine::Event> event = std::exchange(outcome_, std::nullopt);
  if (!event) return std::nullopt;
  is_done_ = true;
  if (event->kind == EventKind::kAbort) return event;
  const bool is_json = event->data_is_text;
  event = with_whole_input(std::move(*event));
  event->data_is_text = is_json;
  return event;
}

}  // namespace tfaas
