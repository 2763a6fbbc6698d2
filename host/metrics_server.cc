#include "host/metrics_server.h"

#include <llhttp.h>

#include <array>
#include <string_view>
#include <utility>

#include "host/timer.h"

namespace tfaas::host {
namespace {

constexpr size_t kMaxProbes = 32;
constexpr size_t kMaxProbeBytes = 8192;
constexpr uint64_t kProbeLimitMs = 5'000;
constexpr uint64_t kStatsLimitMs = 1'000;

}  // namespace

// One connection. It ends when the peer closes it, or its time is up.
class MetricsServer::Probe {
 public:
  Probe(MetricsServer& server, Tcp tcp)
      : server_(server),
        tcp_(std::move(tcp)),
        deadline_(server.loop_, [this] { drop(); }),
        stats_deadline_(server.loop_, [this] { on_stats(nullptr); }) {
    llhttp_settings_init(&settings_);
    settings_.on_url = [](llhttp_t* parser, const char* piece, size_t size) {
      owner_of<Probe>(parser)->target_.append(piece, size);
      return 0;
    };
    settings_.on_message_complete = [](llhttp_t*) { return static_cast<int>(HPE_PAUSED); };
    llhttp_init(&parser_, HTTP_REQUEST, &settings_);
    parser_.data = this;
    tcp_->get()->data = this;
    deadline_.start(kProbeLimitMs);
    const auto lend_buffer = [](uv_handle_t* handle, size_t, uv_buf_t* buffer) {
      auto& memory = owner_of<Probe>(handle)->input_;
      *buffer = {memory.data(), memory.size()};
    };
    uv_read_start(tcp_->stream(), lend_buffer, [](uv_stream_t* stream, ssize_t count, const uv_buf_t* buffer) {
      if (count < 0) return owner_of<Probe>(stream)->on_end_of_input();
      owner_of<Probe>(stream)->on_read({buffer->base, static_cast<size_t>(count)});
    });
  }

  void on_stats(const proto::Stats* stats) {
    if (phase_ == Phase::kAwaitingStats) reply(HTTP_STATUS_OK, server_.source_.render(stats), "; version=0.0.4");
  }

 private:
  enum class Phase : uint8_t { kReading, kAwaitingStats, kAnswered };

  void on_read(std::string_view bytes) {
    if (phase_ != Phase::kReading) return;
    read_bytes_ += bytes.size();
    if (read_bytes_ > kMaxProbeBytes) return reply(HTTP_STATUS_REQUEST_HEADER_FIELDS_TOO_LARGE, "too large\n");
    const llhttp_errno_t outcome = llhttp_execute(&parser_, bytes.data(), bytes.size());
    if (outcome == HPE_PAUSED) return route();
    if (outcome != HPE_OK) reply(HTTP_STATUS_BAD_REQUEST, "not HTTP/1.1\n");
  }

  // A peer that has only shut its own side, as netcat does, still gets its answer.
  void on_end_of_input() {
    if (phase_ != Phase::kAwaitingStats) drop();
  }

  void route() {
    if (parser_.method != HTTP_GET && parser_.method != HTTP_HEAD) {
      return reply(HTTP_STATUS_METHOD_NOT_ALLOWED, "use GET\n");
    }
    const std::string path = target_.substr(0, target_.find('?'));
    const bool is_ready = server_.source_.is_ready();
    if (path == "/healthz" || (path == "/readyz" && is_ready && server_.source_.has_store()))
      return reply(HTTP_STATUS_OK, "ok\n");
    if (path == "/readyz") return reply(HTTP_STATUS_SERVICE_UNAVAILABLE, "not ready\n");
    if (path != "/metrics") return reply(HTTP_STATUS_NOT_FOUND, "try /healthz, /readyz or /metrics\n");
    phase_ = Phase::kAwaitingStats;
    stats_deadline_.start(is_ready ? kStatsLimitMs : 0);
    if (is_ready) server_.source_.ask_for_stats();
  }

  void reply(llhttp_status_t status, const std::string& body, const std::string& type_parameters = "") {
    phase_ = Phase::kAnswered;
    std::string text = "HTTP/1.1 " + std::to_string(status) + " " + llhttp_status_name(status) +
                       "\r\nContent-Type: text/plain" + type_parameters +
                       "\r\nContent-Length: " + std::to_string(body.size()) +
                       "\r\nAllow: GET, HEAD\r\nConnection: close\r\n\r\n" + (parser_.method == HTTP_HEAD ? "" : body);
    // A few KiB always fit into a new socket's buffer.
    const uv_buf_t buffer{text.data(), text.size()};
    uv_try_write(tcp_->stream(), &buffer, 1);
    shut_down_writing(tcp_);
  }

  // Destroys this object.
  void drop() {
    server_.probes_.remove_if([self = this](const auto& probe) { return probe.get() == self; });
  }

  MetricsServer& server_;
  Tcp tcp_;
  Timer deadline_;
  Timer stats_deadline_;
  Phase phase_ = Phase::kReading;
  llhttp_settings_t settings_{};
  llhttp_t parser_{};
  std::string target_;
  size_t read_bytes_ = 0;
  std::array<char, 4096> input_{};
};

MetricsServer::MetricsServer(uv_loop_t& loop, const Address& address, Source& source)
    : loop_(loop), source_(source), listener_(loop, address, "--metrics", [this] { accept(); }) {}

MetricsServer::~MetricsServer() = default;

void MetricsServer::accept() {
  Tcp tcp = listener_.accept();
  if (!tcp) return;
  // The oldest makes way, so that peers who sit idle cannot keep a health check out.
  if (probes_.size() == kMaxProbes) probes_.pop_front();
  probes_.push_back(std::make_unique<Probe>(*this, std::move(tcp)));
}

void MetricsServer::on_stats(const proto::Stats& stats) {
  for (const auto& probe : probes_) probe->on_stats(&stats);
}

}  // namespace tfaas::host
