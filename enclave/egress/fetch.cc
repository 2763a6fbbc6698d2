#include "enclave/egress/fetch.h"

#include <charconv>

namespace tfaas {

using engine::Effect;
using engine::EffectKind;
using engine::Event;
using engine::EventKind;

Fetch::~Fetch() {
  if (const auto client = client_.lock()) client->close();
}

void Fetch::apply(Effect& effect) {
  if (effect.kind == EffectKind::kFetch) return start(effect);
  if (effect.kind != EffectKind::kEnd) return Exchange::apply(effect);
  if (const auto client = client_.lock()) client->end_body();
}

void Fetch::start(Effect& effect) {
  if (effect.is_too_large) return abort("its headers are over 64 KiB, or its body is over 32 MiB and not a stream");
  std::string_view lines = effect.text;
  destination_.is_plain = take_line(lines) == "http:";
  destination_.host = take_line(lines);
  const std::string_view port = take_line(lines);
  std::from_chars(port.data(), port.data() + port.size(), destination_.port);
  RequestHead head{std::string(take_line(lines)), std::string(take_line(lines))};
  const bool body_streams = take_line(lines) == "streams";
  std::optional<HttpHeaders> headers = parse_header_lines(lines);
  if (!headers || !is_well_formed(head) || head.method == "CONNECT")
    return abort("its method, path or headers are not valid HTTP");

  const std::shared_ptr<Http1Client> client = pool_.take(destination_);
  if (!client) {
    const std::string rule = (destination_.is_plain ? "http://" : "") + destination_.authority();
    return abort("\"" + rule + "\" is not in the function's egress list. Add it to `egress` in its config");
  }
  // Another Host would let a server that fronts many sites pass the request to an unlisted one.
  remove_headers(*headers, {"host"});
  head.headers = std::move(*headers);
  head.headers.emplace(head.headers.begin(), "host", destination_.authority());
  if (pool_.is_mocked())
    head.target.insert(0, (destination_.is_plain ? "http://" : "https://") + destination_.authority());
  client_ = client;
  client->send(std::move(head), std::move(effect.data), body_streams, *this);
}

std::optional<Event> Fetch::take_event() {
  std::optional<Event> event;
  if (undelivered_head_) {
    event = with_whole_input(
        {.kind = EventKind::kResponse, .text = std::exchange(undelivered_head_, std::nullopt).value()});
  } else {
    event = Exchange::take_event();
  }
  is_done_ = event && (event->kind == EventKind::kAbort || event->number == 1);
  return event;
}

void Fetch::on_input_wanted(size_t) {
  if (const auto client = client_.lock()) client->resume();
}

void Fetch::on_input_too_large() { abort("its reply is over 32 MiB, and must be read as a stream"); }

void Fetch::on_no_room() {
  abort(std::string(kNoRoomForReply));
  if (const auto client = std::exchange(client_, {}).lock()) client->close();
}

void Fetch::write(Effect& chunk) {
  if (chunk.is_too_large) return abort("a chunk of its body is over 32 MiB");
  if (const auto client = client_.lock()) client->send_chunk(chunk.data);
}

void Fetch::on_response(const std::string& reason, const ResponseHead& head) {
  undelivered_head_ = to_lines({std::to_string(head.status), reason}, head.headers);
  stir();
}

bool Fetch::on_response_body(ByteView bytes) {
  add_input(bytes);
  return !is_input_full();
}

void Fetch::on_traffic(size_t bytes_in, size_t bytes_out) {
  if (payer) payer->count_traffic(bytes_in, bytes_out);
}

void Fetch::on_response_end(bool is_reusable) {
  if (is_reusable) pool_.give_back(destination_, client_);
  client_.reset();
  end_input();
  // The pool's alarm may have changed.
  stir();
}

void Fetch::on_failure(const std::string& reason, bool was_stale) {
  client_.reset();
  abort(reason, was_stale);
}

}  // namespace tfaas
