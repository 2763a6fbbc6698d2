// A closed loop of HTTPS/1.1 requests to a port of 127.0.0.1, which compares every byte of every answer's body.
//
// usage: tfaas-load PLAN PORT CONNECTIONS MAX_MS MAX_REQUESTS (keep|reconnect)
// PLAN has each request and then its answer's body, each behind a line with its length. The connections take them in
// turn, round and round. It prints each answer's latency, and last the time that all took, in microseconds.
#include <arpa/inet.h>
#include <fcntl.h>
#include <llhttp.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <sys/epoll.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <deque>
#include <fstream>
#include <iostream>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;

constexpr int kPatienceMs = 60'000;

void require(bool holds, const char* failure) {
  if (!holds) throw std::runtime_error(failure);
}

double microseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

struct Exchange {
  std::string request;
  std::string body;
};

std::vector<Exchange> read_plan(const char* path) {
  std::ifstream file(path, std::ios::binary);
  const auto read_field = [&](std::string& field) {
    size_t size_bytes = 0;
    (file >> size_bytes).ignore();
    field.resize(size_bytes);
    return file.read(field.data(), static_cast<std::streamsize>(size_bytes)).good();
  };
  std::vector<Exchange> plan;
  for (Exchange next; read_field(next.request) && read_field(next.body);) plan.push_back(next);
  require(!plan.empty(), "the plan is empty");
  return plan;
}

// What all connections share.
struct Run {
  // Null once the run is over.
  const Exchange* next_exchange() {
    if (started_count == max_count || Clock::now() - start >= max_time) return nullptr;
    return &plan[started_count++ % plan.size()];
  }

  std::vector<Exchange> plan;
  uint16_t port;
  std::chrono::milliseconds max_time;
  size_t max_count;
  bool reconnects;
  SSL_CTX* tls = SSL_CTX_new(TLS_client_method());
  int poller = epoll_create1(0);
  Clock::time_point start = Clock::now();
  size_t started_count = 0;
  std::vector<double> latencies_us;
};

class Caller {
 public:
  explicit Caller(Run& run) : run_(run) {
    settings_.on_body = [](llhttp_t* parser, const char* at, size_t length) {
      static_cast<Caller*>(parser->data)->body_.append(at, length);
      return 0;
    };
    settings_.on_message_complete = [](llhttp_t* parser) {
      static_cast<Caller*>(parser->data)->is_answered_ = true;
      return 0;
    };
    begin();
  }

  // Goes on until it must wait for the server.
  void advance() {
    while (exchange_ != nullptr) {
      size_t count = 0;
      while (!unsent_.empty() && SSL_write_ex(ssl_.get(), unsent_.data(), unsent_.size(), &count) == 1)
        unsent_.remove_prefix(count);
      if (!unsent_.empty()) require_waiting();
      // Also while it writes, as a server may answer before it has read all.
      if (!read_answer()) return;
      run_.latencies_us.push_back(microseconds_since(began_));
      if (parser_.status_code != 200 || body_ != exchange_->body || !unsent_.empty())
        throw std::runtime_error("a wrong answer: " + std::to_string(parser_.status_code) + " " + body_.substr(0, 300));
      begin();
    }
  }

 private:
  void begin() {
    exchange_ = run_.next_exchange();
    began_ = Clock::now();
    if (exchange_ == nullptr || run_.reconnects) ssl_.reset();
    if (exchange_ == nullptr) return;
    if (!ssl_) open();
    unsent_ = exchange_->request;
    body_.clear();
    is_answered_ = false;
  }

  void open() {
    const int fd = socket(AF_INET, SOCK_STREAM, 0);
    const sockaddr_in address{AF_INET, htons(run_.port), {htonl(INADDR_LOOPBACK)}};
    require(connect(fd, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0, "cannot connect");
    const int on = 1;
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    fcntl(fd, F_SETFL, O_NONBLOCK);
    epoll_event event{EPOLLIN | EPOLLOUT | EPOLLET, {this}};
    epoll_ctl(run_.poller, EPOLL_CTL_ADD, fd, &event);
    BIO* bio = BIO_new_socket(fd, BIO_CLOSE);
    ssl_.reset(SSL_new(run_.tls));
    SSL_set_bio(ssl_.get(), bio, bio);
    SSL_set_connect_state(ssl_.get());
    llhttp_init(&parser_, HTTP_RESPONSE, &settings_);
    parser_.data = this;
  }

  bool read_answer() {
    std::array<char, 16384> buffer;  // NOLINT(*-member-init): zeroing it would cost more than the reading.
    size_t count = 0;
    while (!is_answered_ && SSL_read_ex(ssl_.get(), buffer.data(), buffer.size(), &count) == 1)
      require(llhttp_execute(&parser_, buffer.data(), count) == HPE_OK, "an answer is not HTTP");
    if (!is_answered_) require_waiting();
    return is_answered_;
  }

  void require_waiting() const {
    const int error = SSL_get_error(ssl_.get(), 0);
    require(error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE, "a connection failed");
  }

  Run& run_;
  std::unique_ptr<SSL, decltype(&SSL_free)> ssl_{nullptr, SSL_free};
  llhttp_settings_t settings_{};
  llhttp_t parser_{};
  const Exchange* exchange_ = nullptr;
  Clock::time_point began_;
  std::string_view unsent_;
  std::string body_;
  bool is_answered_ = false;
};

// One suite and one group, so that all servers do the same cryptography. It never resumes a session.
void configure(SSL_CTX* tls) {
  SSL_CTX_set_min_proto_version(tls, TLS1_3_VERSION);
  SSL_CTX_set_ciphersuites(tls, "TLS_AES_128_GCM_SHA256");
  SSL_CTX_set1_groups_list(tls, "X25519");
  SSL_CTX_set_mode(tls, SSL_MODE_ENABLE_PARTIAL_WRITE);
  SSL_CTX_set_read_ahead(tls, 1);
}

void apply_load(std::span<char*> arguments) {
  require(arguments.size() == 7, "usage: tfaas-load PLAN PORT CONNECTIONS MAX_MS MAX_REQUESTS (keep|reconnect)");
  Run run{.plan = read_plan(arguments[1]),
          .port = static_cast<uint16_t>(std::stoul(arguments[2])),
          .max_time = std::chrono::milliseconds(std::stoul(arguments[4])),
          .max_count = std::stoul(arguments[5]),
          .reconnects = std::string_view(arguments[6]) == "reconnect"};
  configure(run.tls);
  std::deque<Caller> callers;
  while (callers.size() < std::stoul(arguments[3])) callers.emplace_back(run);
  std::array<epoll_event, 64> events{};
  while (run.latencies_us.size() < run.started_count) {
    const int count = epoll_wait(run.poller, events.data(), events.size(), kPatienceMs);
    require(count > 0, "the server stopped answering");
    for (const epoll_event& event : std::span(events).first(count)) static_cast<Caller*>(event.data.ptr)->advance();
  }
  const double total_us = microseconds_since(run.start);
  for (const double latency_us : run.latencies_us) std::cout << latency_us << '\n';
  std::cout << total_us << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  signal(SIGPIPE, SIG_IGN);
  try {
    apply_load({argv, argv + argc});
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
