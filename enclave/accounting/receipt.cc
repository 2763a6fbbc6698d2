#include "enclave/accounting/receipt.h"

#include "enclave/scheduler/call.h"
#include "enclave/scheduler/failures.h"

namespace tfaas {
namespace {

constexpr size_t kListedHopBytes = kKiB;

Form form_of_body(const HttpHeaders& headers, bool is_request) {
  const std::string value = to_lower_case(find_header(headers, "content-type"));
  const std::string_view type = std::string_view(value).substr(0, value.find_first_of("; \t"));
  if (type == "application/octet-stream") return Form::kBytes;
  // What curl calls any body that it is not told about.
  const bool may_be_json = is_request && type == "application/x-www-form-urlencoded";
  return may_be_json || type == "application/json" || type.ends_with("+json") ? Form::kJson : Form::kVerbatim;
}

Form form_of_input(const Call& call) {
  if (call.request) return form_of_body(call.request->headers, true);
  if (call.input == Call::Input::kValues) return Form::kValues;
  return call.input == Call::Input::kJson ? Form::kJson : Form::kBytes;
}

}  // namespace

Receipt::Receipt(const Receipt* parent) : trail_(parent->trail_) {
  const std::shared_ptr<Trail> trail = trail_.lock();
  if (!trail) return;
  const size_t place = trail->count++;
  if (place >= Trail::kMaxListed || place != trail->listed.size()) return;
  if (!trail->room->resize(trail->room->size_bytes() + kListedHopBytes)) return;
  place_ = place;
  facts_->parent = parent->place_;
  trail->listed.push_back(facts_);
}

void Receipt::begin(const Call& call, const std::shared_ptr<Allowance>& allowance) {
  facts_->function_id = call.function->id;
  facts_->function_hash = call.function->hash;
  facts_->request_id = call.request_id;
  facts_->is_http = call.request.has_value();
  if (call.request) facts_->request_line = call.request->method + " " + call.request->target;
  facts_->input = input_.emplace(form_of_input(call)).digest();
  held_input_.draw_on(allowance);
  if (own_trail_ && ticket.empty()) own_trail_->room->draw_on(allowance);
}

void Receipt::witness(Call& call, const engine::Event& event, const std::shared_ptr<Allowance>& allowance,
                      const OffLock& off_lock) {
  using engine::EventKind;
  if (event.id != call.id() || !call.is_awaited()) return;
  if (event.kind == EventKind::kCall || event.kind == EventKind::kRequest) {
    begin(call, allowance);
  } else if (event.kind != EventKind::kInput || facts_->is_input_ended) {
    return;
  }
  const bool is_last = event.number == 1;
  off_lock([&] { input_->add(event.data, is_last); });
  if (!call.is_awaited()) return;
  facts_->input = input_->digest();
  facts_->is_input_ended = is_last && input_->held_bytes() == 0;
  if (!held_input_.resize(input_->held_bytes())) call.stop(overloaded(true));
}

// A head that is not valid fails the call, so nothing here need refuse one.
Form Receipt::begin_output(const Call& call, const engine::Effect& effect) {
  const Form plain = effect.data_is_text ? Form::kJson : Form::kBytes;
  if (!call.request) return effect.kind == engine::EffectKind::kStartStream ? Form::kValues : plain;
  const bool has_head = effect.number >= 200 && effect.number <= 599;
  facts_->status = has_head ? static_cast<int>(effect.number) : 200;
  const Form form = has_head ? form_of_body(parse_header_lines(effect.text).value_or(HttpHeaders()), false) : plain;
  // A stream is never held for its end.
  return form == Form::kJson && effect.kind == engine::EffectKind::kStartStream ? Form::kVerbatim : form;
}

// It takes just the effects that Call::apply() will pass on to the caller.
void Receipt::witness(const Call& call, const engine::Effect& effect, const OffLock& off_lock) {
  using engine::EffectKind;
  if (!call.is_awaited()) return;
  if (call.is_streaming()) {
    if (effect.kind != EffectKind::kWrite || !call.has_room()) return;
    off_lock([&] {
      call.request ? output_->add(effect.data, false) : output_->add_value(effect.data, effect.data_is_text);
    });
  } else if (effect.kind == EffectKind::kStartStream || effect.kind == EffectKind::kEnd) {
    output_.emplace(begin_output(call, effect));
    const bool has_body = !call.request || (call.request->method != "HEAD" && allows_body(facts_->status));
    if (effect.kind == EffectKind::kEnd && has_body) off_lock([&] { output_->add(effect.data, true); });
  }
}

void Receipt::close(const Call* call, const Failure* failure) {
  facts_->outcome = failure != nullptr ? name_of(failure->code) : "OK";
  if (failure != nullptr) {
    facts_->output = {Form::kError,
                      crypto::sha256(crypto::transcript({"tfaas/1 receipt error", facts_->outcome, failure->message}))};
    facts_->status = 0;
  } else if (output_) {
    facts_->output = output_->digest();
  }
  if (issue_ && facts_->input) issue_(*this, *call);
  own_trail_.reset();
}

}  // namespace tfaas
