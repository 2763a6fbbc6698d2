// A hostile server, answering a function's `fetch`. Each script runs twice, and how its bytes are split must not
// matter.
#include "enclave/egress/http1_client.h"
#include "fuzz/harness/script.h"
#include "fuzz/harness/target.h"

namespace tfaas::fuzz {
namespace fetch_reply {

// kEnd is the server's own end if it has no bytes, and else the host's.
enum Action : uint8_t { kReply, kGet, kHead, kUpload, kEnd, kActionCount };

struct Outcome {
  bool is_head = false;
  int status = 0;
  HttpHeaders headers;
  Bytes body;
  enum class State : uint8_t { kOpen, kReusable, kWhole, kFailed } state = State::kOpen;

  bool operator==(const Outcome&) const = default;
};

class Fetcher : private Transport, private Http1Client::Listener {
 public:
  static std::vector<Outcome> play(const std::vector<Step>& steps, size_t piece_bytes) {
    Fetcher fetcher;
    {
      Http1Client client(fetcher);
      for (const Step& step : steps) {
        if (!client.is_closed()) fetcher.perform(client, step, piece_bytes);
      }
    }
    require(!fetcher.is_waiting(), "every request is answered");
    return fetcher.outcomes_;
  }

 private:
  using State = Outcome::State;

  void perform(Http1Client& client, Step step, size_t piece_bytes) {
    if (step.action == kReply) {
      for (size_t at = 0; at < step.bytes.size() && !client.is_closed(); at += piece_bytes)
        client.receive(step.bytes.substr(at, piece_bytes));
    } else if (step.action == kEnd) {
      is_cut_off_ = !step.bytes.empty();
      client.on_end(is_cut_off_ ? "cut off" : "");
    } else if (!is_waiting()) {
      require(outcomes_.empty() || outcomes_.back().state == State::kReusable, "only a reusable connection stays open");
      outcomes_.push_back({.is_head = step.action == kHead});
      client.send({step.action == kHead ? "HEAD" : "GET", "/"}, "", step.action == kUpload, *this);
    } else if (step.action == kUpload) {
      client.end_body();
    }
  }

  [[nodiscard]] bool is_waiting() const { return !outcomes_.empty() && outcomes_.back().state == State::kOpen; }
  Outcome& current(bool has_head) {
    require(is_waiting(), "a request hears nothing after its end");
    require((outcomes_.back().status != 0) == has_head, "a response has one head, before its body");
    return outcomes_.back();
  }

  void on_response(const std::string& reason, const ResponseHead& head) override {
    require(head.status >= 200, "interim responses are skipped");
    const std::string lines = to_lines({reason}, head.headers);
    require(std::ranges::count(lines, '\n') == 1 + (2 * std::ssize(head.headers)), "no field has a line break");
    current(false).headers = head.headers;
    current(false).status = head.status;
  }
  bool on_response_body(ByteView bytes) override {
    current(true).body += bytes;
    return true;
  }
  void on_response_end(bool is_reusable) override {
    Outcome& outcome = current(true);
    outcome.state = is_reusable ? State::kReusable : State::kWhole;
    require(!is_cut_off_, "the host cannot end a body");
    const bool has_body = !outcome.is_head && allows_body(outcome.status);
    const uint64_t length = parse_length(find_header(outcome.headers, "content-length")).value_or(outcome.body.size());
    require(outcome.body.size() == (has_body ? length : 0), "a body is as long as it says");
    if (outcomes_.size() > 1 && !outcome.body.empty()) reach("a second body");
    if (!is_reusable && !outcome.body.empty()) reach("a last body");
  }
  void on_failure(const std::string&, bool was_stale) override {
    require(is_waiting(), "a request hears nothing after its end");
    require(!was_stale || outcomes_.back().status == 0, "no request that had a reply is tried again");
    outcomes_.back().state = State::kFailed;
    if (was_stale) reach("a stale connection");
  }
  void on_request_room() override {}

  void send(Bytes) override {}
  [[nodiscard]] bool has_room() const override { return true; }
  void pause() override {}
  void resume() override {}
  void close() override {}

  std::vector<Outcome> outcomes_;
  bool is_cut_off_ = false;
};

void run(ByteView input) {
  const std::vector<Step> steps = steps_of(input, kActionCount);
  require(Fetcher::play(steps, input.size()) == Fetcher::play(steps, 1 + (input.size() % 7)),
          "a reply means the same however it is split");
}

std::vector<Bytes> make_seeds() {
  const Bytes sized = step(kReply, "HTTP/1.1 200 OK\r\nContent-Length: 2\r\nA: b \r\n\r\nab");
  const Bytes chunked =
      step(kReply, "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\nT: x\r\n\r\n");
  const Bytes endless = step(kReply, "HTTP/1.0 404 Not Found\r\n\r\nabc");
  return {
      step(kGet) + sized + step(kGet) + step(kReply, "HTTP/1.1 103 Hints\r\nLink: a\r\n\r\n") + chunked,
      step(kHead) + step(kReply, "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n") + step(kGet) + step(kEnd),
      step(kUpload) + step(kUpload) + step(kReply, "HTTP/1.1 304 \r\nConnection: close\r\n\r\n"),
      step(kGet) + step(kReply, "HTTP/1.1 101 Up\r\nConnection: upgrade\r\nUpgrade: a\r\n\r\n") + sized,
      step(kGet) + endless + step(kEnd),
      step(kGet) + endless + step(kEnd, "!"),
  };
}

}  // namespace fetch_reply

const Target kFetchReply{
    "fetch-reply", fetch_reply::run, fetch_reply::make_seeds, {"a second body", "a last body", "a stale connection"}};

}  // namespace tfaas::fuzz
