#include "enclave/state/effects.h"

#include <algorithm>
#include <charconv>

namespace tfaas::state {
namespace {

using engine::Event;
using engine::EventKind;

constexpr size_t kDigestLength = 64;
constexpr double kLongestHoldMs = 10'000;

// Any that is not a count gives 0.
uint64_t count_in(double number) { return number >= 0 && number <= 0x1p53 ? static_cast<uint64_t>(number) : 0; }

// A part's text is a letter, a number, a space and a key. False if it is not.
bool add_part(engine::Effect& part, Request& request) {
  const size_t space = part.text.find(' ');
  double number = 0;
  if (space == std::string::npos || space == 0 ||
      std::from_chars(part.text.data() + 1, part.text.data() + space, number).ptr != part.text.data() + space) {
    return false;
  }
  const char verb = part.text.front();
  Bytes key = part.text.substr(space);
  key.front() = verb == 'a' || verb == 'u' || verb == 'f' ? kLeaseSpace : kKeySpace;
  const auto write = [&](Write::Kind kind) {
    request.writes.push_back({kind, std::move(key), number, std::move(part.data), !part.data_is_text});
    return true;
  };
  switch (verb) {
    case 'g':
      request.kind = Request::Kind::kGet;
      request.key = std::move(key);
      return true;
    case 'l':
      request.kind = Request::Kind::kList;
      request.range = {std::move(key), kKeySpace + part.data, count_in(number)};
      return true;
    case 'f':
    case 'k':
      (verb == 'f' ? request.leases : request.reads).push_back({std::move(key), count_in(number)});
      return true;
    case 'r':
      if (part.data.size() < kDigestLength) return false;
      request.ranges.push_back({{std::move(key), kKeySpace + part.data.substr(kDigestLength), count_in(number)},
                                part.data.substr(0, kDigestLength)});
      return true;
    case 't':
      request.ticket = count_in(number);
      return true;
    case 'h':
      request.hold = std::chrono::milliseconds(count_in(std::min(number, kLongestHoldMs)));
      return true;
    case 's':
      return write(Write::Kind::kSet);
    case 'd':
      return write(Write::Kind::kDelete);
    case 'i':
      return write(Write::Kind::kIncrement);
    case 'a':
      return write(Write::Kind::kAcquire);
    case 'u':
      return write(Write::Kind::kRelease);
    default:
      return false;
  }
}

Result<> read_request(std::span<engine::Effect> parts, Request& request) {
  for (engine::Effect& part : parts) {
    if (part.is_too_large) return too_large("A key is at most 1,024 bytes, and a value at most 4 MiB. Split it.");
    if (!add_part(part, request)) return bad_input("A request of the state is malformed.");
  }
  if (request.is_read() && parts.size() > 1) return bad_input("A request of the state is malformed.");
  return check_request(request);
}

Event event_of(Result<Answer> answer) {
  if (!answer) {
    const Failure& failure = answer.failure();
    return {.kind = EventKind::kAbort,
            .number = failure.may_have_run ? 1.0 : 0.0,
            .text = name_of(failure.code),
            .data = failure.message,
            .data_is_text = true};
  }
  std::string text(1, static_cast<char>('0' + static_cast<int>(answer->kind)));
  if (answer->kind == Answer::Kind::kPage) text += digest_of_page(answer->data);
  return {.kind = EventKind::kResponse,
          .number = answer->number,
          .text = std::move(text),
          .data = std::move(answer->data),
          .data_is_text = !answer->is_bytes};
}

Failure no_room() {
  return {proto::ERROR_CODE_OVERLOADED, "Too much of this function's data is on its way. Do less at once."};
}

}  // namespace

void serve_effects(States& states, std::span<engine::Effect> parts, const CallRef& call,
                   const std::shared_ptr<Mailbox>& mailbox) {
  const auto room = std::make_shared<Reservation>();
  room->draw_on(mailbox->allowance);
  Request request;
  request.on_done = [box = std::weak_ptr(mailbox), id = parts.front().id, call_id = call->id(),
                     room](Result<Answer> answer) {
    const std::shared_ptr<Mailbox> open = box.lock();
    if (!open) return;
    if (answer && !answer->data.empty() && !room->resize(answer->data.size())) answer = no_room();
    open->letters.push_back({event_of(std::move(answer)), call_id, room});
    open->letters.back().event.id = id;
    if (open->letters.size() == 1) open->on_letter();
  };
  if (const Result<> read = read_request(parts, request); !read) return request.on_done(read.failure());
  if (!room->resize(request.size_bytes())) return request.on_done(no_room());
  if (!request.is_read()) {
    request.is_wanted = [weak = std::weak_ptr(call)] {
      const CallRef asker = weak.lock();
      return asker && asker->may_call_others();
    };
  }

  if (State* state = States::opened_for(*call->function)) {
    call->note_state(call->function->state);
    return state->submit(std::move(request));
  }
  states.open_for(call->function).then([call, request = std::move(request)](Result<StateRef> state) mutable {
    if (!state) return request.on_done(state.failure());
    call->note_state(*state);
    (*state)->submit(std::move(request));
  });
}

}  // namespace tfaas::state
