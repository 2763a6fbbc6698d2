#include "fuzz/harness/repeatable.h"

#include <openssl/rand.h>

#include <algorithm>
#include <cstring>

namespace tfaas {
namespace {

Duration time_passed;
uint64_t random_state;

// SplitMix64.
int fill_repeatably(unsigned char* buffer, int size_bytes) {
  for (int offset = 0; offset < size_bytes; offset += 8) {
    uint64_t word = random_state += 0x9e3779b97f4a7c15;
    word = (word ^ word >> 30U) * 0xbf58476d1ce4e5b9;
    word = (word ^ word >> 27U) * 0x94d049bb133111eb;
    word ^= word >> 31U;
    std::memcpy(buffer + offset, &word, std::min(8, size_bytes - offset));
  }
  return 1;
}

}  // namespace

void fuzz::reset_time_and_randomness(uint64_t seed) {
  static const RAND_METHOD method{.bytes = fill_repeatably, .status = [] { return 1; }};
  RAND_set_rand_method(&method);
  random_state = seed;
  time_passed = {};
}

void fuzz::pass_time(Duration duration) { time_passed += duration; }

// In place of enclave/platform/clock.cc.
Time Clock::now() { return Time(std::chrono::seconds(kReleaseUnixS)) + time_passed; }
ThreadCpuClock::ThreadCpuClock() = default;
ThreadCpuClock::~ThreadCpuClock() = default;
ThreadCpuClock::Resting::Resting() = default;
ThreadCpuClock::Resting::~Resting() = default;
Duration ThreadCpuClock::used() const { return {}; }

}  // namespace tfaas
