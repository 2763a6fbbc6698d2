#include "host/redis/topology.h"

#include <algorithm>
#include <charconv>
#include <utility>

namespace tfaas::host::redis {
namespace {

// A primary that Sentinels have replaced may go on taking writes, and will lose them. One that has become a
// replica goes on answering reads, from the past. Only a cluster's servers redirect both by themselves.
constexpr uint64_t kAskAgainMs = 500;

}  // namespace

Topology::Topology(uv_loop_t& loop, const proto::RedisOptions& options,
                   std::function<void(const std::string&)> on_refreshed)
    : loop_(loop), options_(options), on_refreshed_(std::move(on_refreshed)), timer_(loop, [this] { refresh(); }) {
  const proto::RedisTls& tls = options.tls();
  if (options.has_tls()) tls_ = Tls::load({tls.ca_file(), tls.cert_file(), tls.key_file(), tls.name()});
  const Connection::Settings for_sentinel{options.sentinel_login(), 0, options.timeout_ms(), tls_.get()};
  for (const proto::RedisServer& server : options.servers()) {
    const Endpoint endpoint{server.host(), server.port()};
    informants_.push_back(options.sentinel().empty()
                              ? &server_at(endpoint)
                              : &sentinels_.try_emplace(endpoint, loop, endpoint, for_sentinel).first->second);
  }
  if (informants_.empty()) throw std::runtime_error("the store's URL names no server.");
}

Connection& Topology::server_at(const Endpoint& endpoint) {
  const Connection::Settings settings{options_.login(), options_.database(), options_.timeout_ms(), tls_.get()};
  return servers_.try_emplace(endpoint, loop_, endpoint, settings).first->second;
}

Connection* Topology::follow(std::string_view target, const Connection& from) {
  const size_t colon = target.rfind(':');
  uint16_t port = 0;
  if (colon == std::string_view::npos) return nullptr;
  if (std::from_chars(target.begin() + colon + 1, target.end(), port).ec != std::errc()) return nullptr;
  return &server_at({colon == 0 ? from.endpoint().host : std::string(target.substr(0, colon)), port});
}

void Topology::refresh() {
  if (asked_ != nullptr) return;
  informants_left_ = informants_.size();
  failures_.clear();
  ask_next();
}

void Topology::ask_next() {
  --informants_left_;
  asked_ = informants_[next_informant_ % informants_.size()];
  if (options_.sentinel().empty()) return ask(encode({"HELLO", "2"}), &Topology::on_hello);
  ask(encode({"SENTINEL", "GET-MASTER-ADDR-BY-NAME", options_.sentinel()}), &Topology::on_primary_address);
}

void Topology::ask(const std::string& command, void (Topology::*on_reply)(const Reply&)) {
  question_ = command;
  asked_->send(question_, [this, on_reply](const Answer& answer) {
    answer.failure.empty() ? (this->*on_reply)(answer.reply) : give_up_on_asked(answer.failure);
  });
}

void Topology::on_hello(const Reply& reply) {
  const std::string_view mode = reply.field("mode").text();
  is_cluster_ = mode == "cluster";
  if (is_cluster_) return ask(encode({"CLUSTER", "SLOTS"}), &Topology::on_slots);
  if (mode == "sentinel") return reject("it is a Sentinel, so the URL needs ?sentinel=NAME");
  if (reply.field("role").text() != "master") {
    // A demoted primary keeps its connections, while its name may lead to the new one by now.
    asked_->greet_again();
    return reject("it is a replica, and not the primary");
  }
  if (slots_[0] != asked_) std::ranges::fill(slots_, asked_);
  finish("");
}

void Topology::on_primary_address(const Reply& reply) {
  if (reply.is_error()) return reject("it is no Sentinel, or will not say which server is the primary");
  if (reply.size() != 2) return reject("that Sentinel knows no primary named " + options_.sentinel());
  Connection* primary = &server_at({std::string(reply[0].text()), static_cast<uint32_t>(reply[1].integer())});
  if (slots_[0] != primary) std::ranges::fill(slots_, primary);
  finish("");
}

// Each range is its first slot, its last, its primary, and its replicas.
void Topology::on_slots(const Reply& reply) {
  if (reply.is_error()) return reject("it refused CLUSTER SLOTS");
  if (reply.size() == 0) return reject("its cluster has no slots yet");
  for (size_t i = 0; i < reply.size(); ++i) {
    const Reply range = reply[i];
    const int64_t first = range[0].integer();
    const int64_t last = range[1].integer();
    if (first < 0 || first > last || std::cmp_greater_equal(last, kSlots)) return reject("its slots are malformed");
    for (size_t node = 2; node < range.size(); ++node) {
      const std::string host(range[node][0].text());
      Connection* server =
          &server_at({host.empty() ? asked_->endpoint().host : host, static_cast<uint32_t>(range[node][1].integer())});
      if (node == 2) std::fill(slots_.begin() + first, slots_.begin() + last + 1, server);
      if (std::ranges::find(informants_, server) == informants_.end()) informants_.push_back(server);
    }
  }
  // This one may be cut off from the rest, and go on answering from the past.
  ++next_informant_;
  finish("");
}

void Topology::reject(const std::string& reason) { give_up_on_asked(asked_->endpoint().to_string() + ": " + reason); }

void Topology::give_up_on_asked(const std::string& failure) {
  failures_ += (failures_.empty() ? "" : "; ") + failure;
  ++next_informant_;
  informants_left_ > 0 ? ask_next() : finish(std::exchange(failures_, ""));
}

void Topology::finish(const std::string& failure) {
  asked_ = nullptr;
  if (!is_cluster_) timer_.start(kAskAgainMs);
  on_refreshed_(failure);
}

}  // namespace tfaas::host::redis
