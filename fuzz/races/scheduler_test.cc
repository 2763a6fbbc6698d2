// The real thread pool and scheduler under ThreadSanitizer, with callers on several threads, and sandboxes that answer,
// wait, spin, run out of memory and park. Only the enclave's lock orders their accesses: the atomics here are relaxed,
// so that they hide no race.
#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <iostream>
#include <random>
#include <thread>

#include "enclave/scheduler/thread_pool.h"

namespace tfaas {
namespace {

using engine::EffectKind;
using engine::EventKind;
using engine::Health;
using namespace std::chrono_literals;

constexpr auto kRelaxed = std::memory_order_relaxed;
constexpr size_t kCallerCount = 3;
constexpr size_t kCallsEach = 1000;
constexpr size_t kMaxInFlight = 48;
constexpr size_t kSandboxBytes = 16 * kMiB;  // So that a dozen crowd the smallest budget.

void check(bool holds, const std::string& invariant) {
  if (holds) return;
  std::cerr << "it is not true that " << invariant << "\n";
  std::_Exit(EXIT_FAILURE);
}

// An input's first letter says what to do with it.
class StressedSandbox : public engine::Sandbox {
 public:
  explicit StressedSandbox(std::atomic<size_t>& total_bytes) : total_bytes_(total_bytes) {
    total_bytes_.fetch_add(kSandboxBytes, kRelaxed);
  }
  ~StressedSandbox() override { total_bytes_.fetch_sub(kSandboxBytes, kRelaxed); }

  void deliver(const engine::Event& event, std::vector<engine::Effect>& effects) override {
    if (event.kind == EventKind::kWake) {
      for (auto& [id, input] : std::exchange(sleepers_, {}))
        effects.push_back({.kind = EffectKind::kEnd, .id = id, .data = input});
    }
    if (event.kind != EventKind::kCall) return;
    sleepers_[event.id] = event.data;
    if (event.data.starts_with("timer"))
      return effects.push_back({EffectKind::kWakeAt, event.id, static_cast<double>(event.now_ms + 2)});
    if (event.data.starts_with("slow")) std::this_thread::sleep_for(6ms);
    if (event.data.starts_with("memory")) health_.store(Health::kOutOfMemory, kRelaxed);
    if (event.data.starts_with("park")) {
      total_bytes_.fetch_sub(kSandboxBytes, kRelaxed);
      health_.store(Health::kParked, kRelaxed);
      while (true) std::this_thread::sleep_for(1h);
    }
    while (event.data.starts_with("spin") && !is_interrupted_.load(kRelaxed)) continue;
    effects.push_back({.kind = EffectKind::kEnd, .id = event.id, .data = sleepers_.extract(event.id).mapped()});
  }

  void interrupt() override { is_interrupted_.store(true, kRelaxed); }
  void supervise(bool) override {}
  [[nodiscard]] Health health() const override { return health_.load(kRelaxed); }
  [[nodiscard]] size_t memory_bytes() const override { return kSandboxBytes; }

 private:
  std::atomic<size_t>& total_bytes_;
  std::atomic<Health> health_ = Health::kWell;
  std::atomic<bool> is_interrupted_ = false;
  std::map<uint64_t, Bytes> sleepers_;  // Unguarded, as a heap is.
};

class Stress : public Frontend, private engine::Engine, private Network, private HostLink, private Responder {
 public:
  // Exits once every call has had its result.
  [[noreturn]] void run() {
    std::array<int, 2> doorbell{};
    check(pipe(doorbell.data()) == 0 && dup2(doorbell[0], STDIN_FILENO) == STDIN_FILENO, "there is a doorbell");
    scheduler_.start({}, "tags");
    for (size_t i = 0; i < functions_.size(); ++i) deploy(i);
    for (size_t caller = 0; caller < kCallerCount; ++caller)
      std::thread(&Stress::make_calls, this, doorbell[1]).detach();
    ThreadPool(*this, scheduler_, clock_).run();
  }

  void drain() override {
    while (inputs_.size() < asked_count_.load(kRelaxed)) start_call();
  }
  void flush() override {}
  bool prepare_to_sleep() override { return inputs_.size() == asked_count_.load(kRelaxed); }
  [[nodiscard]] Time next_alarm() const override { return is_over() ? Time() : Time::max(); }

  void supervise(Time) override {
    if (!is_over() || scheduler_.has_calls()) return;
    const proto::Stats stats = scheduler_.stats();
    check(stats.cpu_limits_total() > 0 && stats.memory_limits_total() > 0, "limits were enforced");
    check(scheduler_.parked_count() > 0 && stats.instances_evicted_total() > 0, "instances were parked and evicted");
    std::cerr << "all calls had their results\n";
    std::_Exit(EXIT_SUCCESS);
  }

 private:
  static constexpr size_t kTameCount = 16;

  [[nodiscard]] bool is_over() const { return ended_count_.load(kRelaxed) == kCallerCount * kCallsEach; }

  void make_calls(int doorbell) {
    for (size_t call = 0; call < kCallsEach; ++call) {
      while (asked_count_.load(kRelaxed) > ended_count_.load(kRelaxed) + kMaxInFlight)
        std::this_thread::sleep_for(200us);
      asked_count_.fetch_add(1, kRelaxed);
      check(write(doorbell, "!", 1) == 1, "the doorbell rings");
    }
  }

  void deploy(size_t index) {
    auto function = std::make_shared<Function>();
    function->id = std::to_string(index % 4) + "/" + std::to_string(index);
    function->hash = std::to_string(inputs_.size());
    function->manifest.set_memory_mb(128);
    function->manifest.set_cpu_ms(index < kTameCount ? 900'000 : 10);
    function->manifest.set_timeout_ms(900'000);
    function->manifest.set_fresh_context(index % 5 == 0);
    if (const FunctionRef old = std::exchange(functions_[index], function)) scheduler_.retire(old);
  }

  void start_call() {
    constexpr std::array kTame{"quick", "quick", "quick", "quick", "quick", "quick", "timer", "timer", "slow"};
    constexpr std::array kWild{"spin", "memory", "spin", "memory", "park", "timer"};
    const bool is_wild = random_() % 50 == 0;
    const size_t index = is_wild ? kTameCount + (random_() % 2) : std::min(random_() % 24, kTameCount - 1);
    // A new version is free of the old one's hold-backs.
    if (is_wild || random_() % 100 == 0) deploy(index);
    const auto number = static_cast<uint32_t>(inputs_.size());
    inputs_.push_back((is_wild ? kWild[random_() % kWild.size()] : kTame[random_() % kTame.size()]) +
                      std::to_string(number));

    const auto call = std::make_shared<Call>(static_cast<Responder&>(*this), number, "request");
    in_flight_[number] = call;
    if (const Result<> admitted = scheduler_.admit(*call, functions_[index], 0); !admitted)
      return call->finish(admitted.failure());
    call->admit(functions_[index], {});
    call->add_input(inputs_.back());
    call->end_input();
    scheduler_.submit(call);
    if (random_() % 40 == 0 && !in_flight_.empty()) {
      in_flight_.extract(in_flight_.begin()).mapped()->abandon();
      ended_count_.fetch_add(1, kRelaxed);
    }
  }

  void on_result(Call& call, Result<Value> result) override {
    const std::string& input = inputs_[call.stream];
    const bool is_tame = call.function && call.function->manifest.cpu_ms() > 10;
    check(result ? result->bytes == input : !is_tame, "a tame function gives each call its own answer: " + input);
    check(!result || !(input.starts_with("spin") || input.starts_with("memory")), "a limit fails its call");
    check(in_flight_.erase(uint32_t{call.stream}) == 1, "a call has one result");
    ended_count_.fetch_add(1, kRelaxed);
  }
  void on_admitted(Call&) override {}
  void on_input_wanted(Call&, size_t) override {}
  void on_stream_start(Call&) override {}
  void on_chunk(Call&, Value) override {}

  [[nodiscard]] std::string_view name() const override { return "stressed"; }
  std::unique_ptr<engine::Sandbox> create_sandbox(FunctionRef, size_t) override {
    return std::make_unique<StressedSandbox>(total_bytes_);
  }
  [[nodiscard]] size_t memory_bytes() const override { return total_bytes_.load(kRelaxed); }
  [[nodiscard]] size_t leaked_bytes() const override { return 0; }

  std::unique_ptr<Egress> open_egress(FunctionRef) override { return nullptr; }
  void send(const proto::EnclaveMessage&) override {}
  void send_socket_bytes(uint64_t, ByteView) override {}

  std::atomic<size_t> asked_count_ = 0;
  std::atomic<size_t> ended_count_ = 0;
  std::atomic<size_t> total_bytes_ = 0;

  Clock clock_;
  Scheduler scheduler_{*this, *this, *this, clock_, 4};
  std::mt19937_64 random_{static_cast<uint64_t>(testing::UnitTest::GetInstance()->random_seed())};
  std::array<FunctionRef, kTameCount + 2> functions_;
  std::vector<std::string> inputs_;
  std::map<uint32_t, CallRef> in_flight_;
};

TEST(SchedulerDeathTest, AnswersEveryCallOnceWithoutARace) {
  const auto stress = [] {
    alarm(300);  // A lost wake-up would otherwise hang the suite.
    Stress().run();
  };
  EXPECT_EXIT(stress(), testing::ExitedWithCode(EXIT_SUCCESS), "all calls had their results");
}

}  // namespace
}  // namespace tfaas
