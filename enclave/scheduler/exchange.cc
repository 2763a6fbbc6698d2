#include "enclave/scheduler/exchange.h"

#include <utf8_validity.h>

#include <algorithm>
#include <utility>

namespace tfaas {

using engine::EffectKind;
using engine::Event;
using engine::EventKind;

bool Exchange::reserve(std::shared_ptr<Allowance> allowance, size_t own_bytes, size_t expected_input_bytes) {
  reservation_.draw_on(std::move(allowance));
  own_bytes_ = own_bytes;
  return reservation_.resize(own_bytes + std::max(input_.size(), expected_input_bytes));
}

Bytes Exchange::take_input() {
  reservation_.resize(std::min(own_bytes_, reservation_.size_bytes()));
  return std::exchange(input_, {});
}

void Exchange::add_input(ByteView bytes) {
  if (is_input_dropped_ || is_input_ended_) return;
  if (bytes.size() > kMaxValueBytes - input_.size()) return on_input_too_large();
  const size_t needed_bytes = own_bytes_ + input_.size() + bytes.size();
  if (needed_bytes > reservation_.size_bytes() && !reservation_.resize(needed_bytes)) return on_no_room();
  if (input_.size() + bytes.size() > input_.capacity()) grow_input(input_.size() + bytes.size());
  input_ += bytes;
  on_input_added(bytes.size());
  if (wanted_ == Wanted::kSome) stir();
}

// Saves the copies that doubling takes. A length that is only claimed gets no more than a multiple of what has come,
// and all of that counts against the allowance.
void Exchange::grow_input(size_t needed_bytes) {
  constexpr size_t kMostGrowth = 8;
  constexpr size_t kLargestStepBytes = 2 * kMiB;
  const size_t size_bytes = std::min({likely_input_bytes_, kMostGrowth * needed_bytes, kLargestStepBytes});
  if (size_bytes < needed_bytes) return;
  if (own_bytes_ + size_bytes <= reservation_.size_bytes() || reservation_.resize(own_bytes_ + size_bytes))
    input_.reserve(size_bytes);
}

void Exchange::end_input() {
  is_input_ended_ = true;
  if (wanted_ != Wanted::kNothing) stir();
}

void Exchange::drop_input() {
  is_input_dropped_ = true;
  take_input();
}

void Exchange::make_room() {
  if (room_ != Room::kAwaited) return;
  room_ = Room::kMade;
  stir();
}

void Exchange::abort(std::string reason, bool can_retry) {
  drop_input();
  abort_ = {.kind = EventKind::kAbort, .id = id_, .number = can_retry ? 1.0 : 0.0, .text = std::move(reason)};
  stir();
}

void Exchange::attach(uint64_t id, std::function<void()> on_event) {
  id_ = id;
  on_event_ = std::move(on_event);
}

void Exchange::describe_reader(size_t held_bytes, bool is_waiting) {
  reader_bytes_ = held_bytes;
  is_reader_waiting_ = is_waiting;
}

void Exchange::write_unasked(Bytes chunk) {
  engine::Effect effect{.kind = EffectKind::kWrite, .data = std::move(chunk)};
  room_ = Room::kAwaited;
  write(effect);
}

void Exchange::stir() const {
  if (on_event_) on_event_();
}

Event Exchange::with_whole_input(Event event) {
  event.id = id_;
  event.data_is_text = true;
  if (!is_input_ended_) return event;
  event.data = take_input();
  event.data_is_text = false;
  event.number = 1;
  return event;
}

std::optional<Event> Exchange::take_event() {
  if (abort_) return std::exchange(abort_, std::nullopt);
  if (room_ == Room::kMade) {
    room_ = Room::kKnown;
    return Event{.kind = EventKind::kRoom, .id = id_, .data_is_text = true};
  }
  const bool has_input = is_input_ended_ || (wanted_ == Wanted::kSome && !input_.empty());
  if (wanted_ == Wanted::kNothing || !has_input || is_input_dropped_) return std::nullopt;
  wanted_ = Wanted::kNothing;
  Event event{.kind = EventKind::kInput, .id = id_, .number = is_input_ended_ ? 1.0 : 0.0, .data = take_input()};
  event.data_is_text = wants_text_ && utf8_range::IsStructurallyValid(event.data);
  if (!is_input_ended_) on_input_wanted(event.data.size());
  return event;
}

void Exchange::apply(engine::Effect& effect) {
  if (effect.kind == EffectKind::kRead || effect.kind == EffectKind::kReadAll) {
    wanted_ = effect.kind == EffectKind::kRead ? Wanted::kSome : Wanted::kAll;
    const bool has_length = wanted_ == Wanted::kAll && effect.number > 0 && effect.number <= kMaxValueBytes;
    likely_input_bytes_ = has_length ? static_cast<size_t>(effect.number) : 0;
    wants_text_ = wanted_ == Wanted::kAll && effect.text == "text";
    if (!is_input_ended_) on_input_wanted(0);
    stir();
  } else if (effect.kind == EffectKind::kWrite && room_ == Room::kKnown) {
    // Only forged effects come without room, and they are dropped.
    room_ = Room::kAwaited;
    write(effect);
  }
}

}  // namespace tfaas
