// A hostile caller, and a hostile function, on an HTTP/1.1 connection. Both directions are then read again in one
// piece, by llhttp alone: however the bytes were split and held up, each response must belong to its own request.
#include "enclave/http/http1_session.h"
#include "fuzz/harness/conversation.h"
#include "fuzz/harness/target.h"

namespace tfaas::fuzz {
namespace http1 {

enum Action : uint8_t { kFiller = kFirstMessage, kActionCount };

struct Message {
  bool is_head = false;
  int status = 0;
  HttpHeaders headers;
  Bytes body;
  bool is_whole = false;
};

struct Transcript {
  // Of responses, if the requests are given. Interim responses are left out.
  Transcript(ByteView bytes, const Transcript* requests) : requests(requests) {
    llhttp_settings_t settings{};
    settings.on_header_field = [](llhttp_t* parser, const char* at, size_t size) {
      of(parser).headers.emplace_back(to_lower_case({at, size}), "");
      return 0;
    };
    settings.on_header_value = [](llhttp_t* parser, const char* at, size_t size) {
      of(parser).headers.back().second.append(at, size);
      return 0;
    };
    settings.on_headers_complete = [](llhttp_t* parser) { return of(parser).on_head(*parser) ? 0 : 1; };
    settings.on_body = [](llhttp_t* parser, const char* at, size_t size) {
      of(parser).messages.back().body.append(at, size);
      return 0;
    };
    settings.on_message_complete = [](llhttp_t* parser) {
      if (parser->status_code != 100) of(parser).messages.back().is_whole = true;
      return 0;
    };
    llhttp_t parser;
    llhttp_init(&parser, requests != nullptr ? HTTP_RESPONSE : HTTP_REQUEST, &settings);
    parser.data = this;
    is_valid = llhttp_execute(&parser, bytes.data(), bytes.size()) == HPE_OK;
  }

  static Transcript& of(llhttp_t* parser) { return *static_cast<Transcript*>(parser->data); }

  // Whether a body may follow.
  bool on_head(llhttp_t& parser) {
    parser.upgrade = 0;
    if (parser.status_code == 100) return false;
    const size_t index = messages.size();
    messages.push_back({parser.method == HTTP_HEAD, parser.status_code, std::exchange(headers, {})});
    return requests == nullptr || index >= requests->messages.size() || !requests->messages[index].is_head;
  }

  [[nodiscard]] auto whole_count() const { return std::ranges::count(messages, true, &Message::is_whole); }

  const Transcript* requests;
  HttpHeaders headers;
  std::vector<Message> messages;
  bool is_valid = false;
};

void run(ByteView input) {
  Conversation talk;
  talk.play([&](Transport& transport) { return std::make_shared<Http1Session>(transport, talk.gateway); },
            steps_of(input, kActionCount), [](Step step) { return Bytes(256 * take_number(step.bytes), 'x'); });
  require(!talk.engine.has_run_private_function, "a stranger runs no private function");

  const Transcript requests(talk.sent, nullptr);
  const Transcript responses(talk.received, &requests);
  for (size_t i = 0; i < responses.messages.size(); ++i) {
    const Message& response = responses.messages[i];
    check_response_headers(response.headers);
    // The enclave gave up on a head that the transcript read to its end.
    if (response.status == 413 || response.status == 408) return reach("a refusal for size");
    if (i >= requests.messages.size()) {
      require(response.status >= 400 && i + 1 == responses.messages.size(), "only a last error has no request");
    } else if (response.is_whole && !find_header(response.headers, kEchoHeader).empty()) {
      const Message& request = requests.messages[i];
      require(request.is_whole && (request.is_head || response.body == request.body), "a function gets its own body");
      if (i > 0 && !response.body.empty()) reach("a second echo");
    }
    if (response.is_whole && !find_header(response.headers, "transfer-encoding").empty()) reach("a stream");
    if (response.status == 299) reach("a forged response");
  }
  require(responses.is_valid, "the responses are valid HTTP");
  require(!talk.stayed_open || responses.whole_count() >= requests.whole_count(), "every request is answered");
}

Bytes head(std::string_view method, std::string_view name, std::string_view headers, std::string_view version = "1.1") {
  return step(kSend, Bytes(method) + " /" + Realm::shared().id_of(name) + "/p?q HTTP/" + Bytes(version) +
                         "\r\nHost: a\r\n" + Bytes(headers) + "\r\n");
}

Bytes post(std::string_view name, ByteView body) {
  return head("POST", name, "Content-Length: " + std::to_string(body.size()) + "\r\n") + step(kSend, body);
}

std::vector<Bytes> make_seeds() {
  using engine::EffectKind;
  const Bytes chunked = "Transfer-Encoding: chunked\r\n";
  const Bytes chunks = step(kSend, "2;a=b\r\nab\r\n") + step(kSend, "1\r\nc\r\n0\r\nTrailer: x\r\n\r\n");
  const Bytes filler = step(kRepeat, number(7)) + step(kFiller, "\xff");
  return {
      post("echo", "[1]") + step(kSplit, number(4)) + head("PUT", "echo", chunked + "Cookie: a\r\n") + chunks,
      step(kHold, number(kHeldStore)) + post("early", "abc") + head("HEAD", "echo", "") + post("private", ""),
      head("POST", "pipe", chunked + "Expect: 100-continue\r\n") + chunks + step(kGoAway) + post("echo", "1"),
      head("GET", "pipe", "Connection: keep-alive\r\nTfaas-Hash: any\r\n", "1.0"),
      head("GET", "echo", "Connection: upgrade\r\nUpgrade: h2c\r\nTfaas-Hash: sha256:" + Bytes(64, '0') + "\r\n"),
      step(kHold, number(kHeldCredit)) + head("POST", "pipe", "Content-Length: 522240\r\n") + filler,
      step(kSend, "GET / HTTP/1.1\r\nLong: ") + filler,
      post("forge", forged(EffectKind::kEnd, 299, "set-cookie\na\ncontent-length\n1\n")) + post("echo", "2"),
      post("forge", forged(EffectKind::kStartStream, 200) + forged(EffectKind::kWrite, 0, "a")) + step(kWait, "\5"),
  };
}

}  // namespace http1

const Target kHttp1{
    "http1", http1::run, http1::make_seeds, {"a second echo", "a stream", "a forged response", "a refusal for size"}};

}  // namespace tfaas::fuzz
