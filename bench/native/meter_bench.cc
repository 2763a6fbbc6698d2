// Prints the nanoseconds that the enclave's own code takes to meter one echo call, with 64 of them in flight.
#include <array>
#include <iostream>
#include <optional>

#include "enclave/accounting/bill.h"

int main() {
  using namespace tfaas;
  constexpr size_t kCalls = 4'000'000;
  Function echo{.id = std::string(32, 'a') + "/echo"};
  echo.manifest.set_cpu_ms(10'000);
  echo.manifest.set_memory_mb(128);
  const auto function = std::make_shared<const Function>(std::move(echo));
  Ledger ledger;
  std::array<std::optional<Bill>, 64> in_flight;

  const ThreadCpuClock thread;
  const Duration before = thread.used();
  for (size_t call = 0; call < kCalls; ++call) {
    Bill& bill = in_flight[call % in_flight.size()].emplace();
    bill.open(ledger, function, Time());
    bill.count_traffic(90, 0);
    bill.charge(std::chrono::microseconds(5), 1'000'000);
    bill.count_traffic(0, 90);
    bill.close();
  }
  const uint64_t booked_calls = ledger.take(Time()).begin()->second.begin()->second.calls;
  std::cout << static_cast<double>((thread.used() - before).count()) / kCalls << '\n';
  return booked_calls == kCalls ? 0 : 1;
}
