// A hostile caller, and a hostile function, on an HTTP/2 connection.
#include <map>

#include "enclave/http/http2_session.h"
#include "fuzz/harness/conversation.h"
#include "fuzz/harness/target.h"

namespace tfaas::fuzz {
namespace http2 {

// Each starts with a stream and flags. kFrame then has a type and a payload, kHeaders has lines of names and values,
// and kLargeData has a size.
enum Action : uint8_t { kFrame = kFirstMessage, kHeaders, kLargeData, kActionCount };

Bytes encode(Step step) {
  const uint8_t stream = take_number(step.bytes);
  const uint8_t flags = take_number(step.bytes);
  uint8_t type = step.action == kHeaders ? NGHTTP2_HEADERS : NGHTTP2_DATA;
  Bytes payload;
  if (step.action == kFrame) {
    type = take_number(step.bytes);
    payload = step.bytes;
  } else if (step.action == kLargeData) {
    payload.assign(64 * take_number(step.bytes), 'x');
  }
  // RFC 7541, 6.2.2: literal fields, with no Huffman coding.
  for (bool is_name = true; step.action == kHeaders && (!step.bytes.empty() || !is_name); is_name = !is_name) {
    const ByteView text = take_until(step.bytes, "\n").substr(0, 126);
    payload.append(is_name ? 1 : 0, '\0').append(number(text.size())).append(text);
  }
  return number<uint32_t>(payload.size() << 8U | type) + number(flags) + number<uint32_t>(stream) + payload;
}

struct Stream {
  HttpHeaders headers;
  bool has_head = false;
  Bytes body;
  bool is_ended = false;
};

// What one side sent on each stream. Only the enclave's side is held to the rules.
class Transcript {
 public:
  Transcript(ByteView bytes, bool is_enclave) : is_enclave_(is_enclave) {
    require(nghttp2_hd_inflate_new(&inflater_) == 0, "there is memory");
    while (bytes.size() >= 9) {
      const auto size_and_type = take_number<uint32_t>(bytes);
      const uint8_t flags = take_number(bytes);
      const uint32_t id = take_number<uint32_t>(bytes) & INT32_MAX;
      const size_t size_bytes = size_and_type >> 8U;
      if (size_bytes > bytes.size() && is_enclave) break;
      const ByteView payload = bytes.substr(0, size_bytes);
      on_frame(size_and_type & 0xffU, flags, id, payload);
      bytes.remove_prefix(payload.size());
    }
  }
  ~Transcript() { nghttp2_hd_inflate_del(inflater_); }

  std::map<uint32_t, Stream> streams;

 private:
  void on_frame(uint8_t type, uint8_t flags, uint32_t id, ByteView payload) {
    if (type != NGHTTP2_DATA && type != NGHTTP2_HEADERS && type != NGHTTP2_CONTINUATION) return;
    Stream& stream = streams[id];
    if (!is_enclave_ && stream.is_ended) return;
    require(!stream.is_ended || type == NGHTTP2_CONTINUATION, "nothing follows the end of a stream");
    require(!is_enclave_ || stream.has_head == (type == NGHTTP2_DATA), "a response has one head, before its body");
    if (type == NGHTTP2_DATA) {
      const size_t padding_bytes = (flags & NGHTTP2_FLAG_PADDED) != 0 ? take_number(payload) : 0;
      stream.body += payload.substr(0, payload.size() - padding_bytes);
    } else if (is_enclave_) {
      stream.has_head = (flags & NGHTTP2_FLAG_END_HEADERS) != 0;
      inflate(payload, stream);
    }
    stream.is_ended = stream.is_ended || (type != NGHTTP2_CONTINUATION && (flags & NGHTTP2_FLAG_END_STREAM) != 0);
  }

  void inflate(ByteView block, Stream& stream) {
    const auto text = [](const uint8_t* data, size_t size) { return std::string(data, data + size); };
    while (true) {
      nghttp2_nv field;
      int flags = 0;
      const auto taken_bytes =
          nghttp2_hd_inflate_hd3(inflater_, &field, &flags, unsigned_data(block), block.size(), stream.has_head);
      require(taken_bytes >= 0, "a head decodes");
      block.remove_prefix(taken_bytes);
      if ((flags & NGHTTP2_HD_INFLATE_EMIT) != 0)
        stream.headers.emplace_back(text(field.name, field.namelen), text(field.value, field.valuelen));
      if ((flags & NGHTTP2_HD_INFLATE_FINAL) != 0) nghttp2_hd_inflate_end_headers(inflater_);
      if ((flags & NGHTTP2_HD_INFLATE_EMIT) == 0) return;
    }
  }

  bool is_enclave_;
  nghttp2_hd_inflater* inflater_ = nullptr;
};

void run(ByteView input) {
  const Bytes preface = NGHTTP2_CLIENT_MAGIC + encode({kFrame, ByteView("\0\0\4", 3)});
  std::vector<Step> steps = steps_of(input, kActionCount);
  steps.insert(steps.begin(), {kSend, preface});
  Conversation talk;
  talk.play([&](Transport& transport) { return std::make_shared<Http2Session>(transport, talk.gateway); }, steps,
            encode);
  require(!talk.engine.has_run_private_function, "a stranger runs no private function");

  Transcript requests(ByteView(talk.sent).substr(NGHTTP2_CLIENT_MAGIC_LEN), false);
  Transcript responses(talk.received, true);
  for (auto& [id, response] : responses.streams) {
    if (!response.has_head) continue;
    require(requests.streams.contains(id), "a response has a request");
    require(!response.headers.empty() && response.headers[0].first == ":status", "a response starts with its status");
    if (response.headers[0].second == "299") reach("a forged response");
    response.headers.erase(response.headers.begin());
    check_response_headers(response.headers);
    require(find_header(response.headers, "transfer-encoding").empty(), "HTTP/2 has no transfer coding");
    // An empty body may be the answer to HEAD.
    if (!response.is_ended || response.body.empty()) continue;
    const std::optional<uint64_t> length = parse_length(find_header(response.headers, "content-length"));
    if (!length) reach("a stream");
    require(!length || length == response.body.size(), "a body is as long as it says");
    if (find_header(response.headers, kEchoHeader).empty()) continue;
    reach("an echo");
    require(response.body == requests.streams[id].body, "a function gets its own body");
  }
}

Bytes frame(uint8_t stream, uint8_t type, ByteView payload, uint8_t flags = 0) {
  return step(kFrame, (number(stream) + number(flags) + number(type)).append(payload));
}

Bytes head(uint8_t stream, std::string_view method, std::string_view name, const HttpHeaders& headers = {}) {
  const std::string path = "/" + Realm::shared().id_of(name);
  const uint8_t flags = NGHTTP2_FLAG_END_HEADERS | (method == "POST" ? 0 : NGHTTP2_FLAG_END_STREAM);
  return step(kHeaders,
              number(stream) + number(flags) +
                  to_lines({":method", method, ":scheme", "https", ":authority", "a", ":path", path}, headers));
}

std::vector<Bytes> make_seeds() {
  using engine::EffectKind;
  const auto end = [](uint8_t stream, ByteView body) {
    return frame(stream, NGHTTP2_DATA, body, NGHTTP2_FLAG_END_STREAM);
  };
  const auto window = [](uint8_t stream) { return frame(stream, NGHTTP2_WINDOW_UPDATE, number<uint32_t>(1 << 20)); };
  const Bytes acknowledge = frame(0, NGHTTP2_SETTINGS, "", NGHTTP2_FLAG_ACK);
  const Bytes reset = frame(1, NGHTTP2_RST_STREAM, number<uint32_t>(NGHTTP2_CANCEL));
  const Bytes no_window =
      frame(0, NGHTTP2_SETTINGS, number<uint16_t>(NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE) + number<uint32_t>(0));
  const Bytes trailers = step(kHeaders, "\1\5a\nb\n");
  return {
      head(1, "POST", "echo", {{"content-length", "3"}}) + head(3, "POST", "pipe") + end(3, "abc") + end(1, "[1]"),
      step(kHold, number(kHeldStore)) + head(1, "POST", "echo") + reset + head(3, "HEAD", "early") + step(kHold),
      no_window + head(1, "POST", "pipe") + frame(1, NGHTTP2_DATA, "abc") + window(1) + trailers + step(kGoAway),
      acknowledge + head(1, "POST", "pipe") + step(kRepeat, number(12)) + step(kLargeData, ByteView("\1\0\xff", 3)) +
          window(0) + window(1) + end(1, ""),
      head(1, "GET", "private", {{"cookie", "a"}}) + frame(0, NGHTTP2_PING, "12345678") +
          frame(0, NGHTTP2_GOAWAY, Bytes(8, '\0')),
      head(1, "POST", "forge") + end(1, forged(EffectKind::kEnd, 299, "set-cookie\na\ncontent-length\n1\n")),
      head(1, "POST", "forge") + end(1, forged(EffectKind::kStartStream, 200) + forged(EffectKind::kThrow)),
  };
}

}  // namespace http2

const Target kHttp2{"http2", http2::run, http2::make_seeds, {"an echo", "a stream", "a forged response"}};

}  // namespace tfaas::fuzz
