// Starts the lean enclave on Intel's SDK, as enclave/main.cc does in a process.
#include <sgx_lfence.h>
#include <sgx_trts.h>
#include <sgx_utils.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <stdexcept>

#include "enclave/crypto/symmetric.h"
#include "enclave/enclave.h"
#include "enclave/platform/sgx_platform.h"
#include "enclave/sgx-sdk/calls.h"
#include "enclave/sgx-sdk/mode.h"
#include "lean_t.h"

namespace tfaas::sgx_sdk {
namespace {

static_assert(sizeof(SgxReport) == sizeof(sgx_report_t) && sizeof(KeyRequest) == sizeof(sgx_key_request_t));

// The rest of the heap is for the allocator's waste, and for what passes the budget for a moment.
constexpr Capacity kCapacity{.memory_bytes = size_t{TFAAS_HEAP_BYTES} / 4 * 3, .threads = kThreads};

constinit std::atomic<bool> has_started = false;
constinit uint32_t cores = 1;

uint32_t get_sealing_key(const KeyRequest& request, CpuKey& key) {
  const sgx_status_t status = sgx_get_key(reinterpret_cast<const sgx_key_request_t*>(&request),
                                          reinterpret_cast<sgx_key_128bit_t*>(key.data()));
  return status == SGX_ERROR_INVALID_CPUSVN ? kSgxInvalidCpuSvn : static_cast<uint32_t>(status);
}

void expect_success(const std::string& action, uint32_t error) {
  Bytes code;
  append_u32_be(code, error);
  if (error != 0) throw std::runtime_error(action + " failed with Intel's error 0x" + to_hex(code));
}

Bytes ask_for_quote(ByteView report_data) {
  sgx_target_info_t target{};
  uint32_t error = 0;
  expect_success("leaving the enclave", get_quoting_enclave(&error, &target));
  expect_success("finding the quoting enclave", error);

  sgx_report_data_t data{};
  report_data.copy(reinterpret_cast<char*>(data.d), sizeof data.d);
  sgx_report_t report{};
  expect_success("making a report", sgx_create_report(&target, &data, &report));

  Bytes quote(16 * kKiB, '\0');
  uint32_t quote_bytes = 0;
  expect_success("leaving the enclave", get_quote(&error, &report, quote.data(), quote.size(), &quote_bytes));
  expect_success("quoting", error);
  return quote.substr(0, quote_bytes);
}

[[noreturn]] void serve(boundary::SharedMemory& rings, ByteView collateral) {
  const auto link = std::make_unique<boundary::Link>(rings, boundary::Side::kEnclave, ring_doorbell);
  try {
    crypto::start_library();
    SgxReport own{};
    std::memcpy(&own, sgx_self_report(), sizeof own);
    const std::unique_ptr<Platform> platform =
        adapt_to_mode(open_sgx_platform(own, get_sealing_key, ask_for_quote), collateral);
    // Never destroyed, as its thread cannot be joined here.
    engine::Engine* engine = engine::start_engine(kCapacity).release();
    Enclave(*link, *platform, *engine, kCapacity, EgressRoute::kDirect).run();
  } catch (const std::exception& error) {
    exit_with_reason(*link, error.what());
  }
}

}  // namespace

// The trusted runtime calls this as it starts. Intel's cryptography is not linked, as Mbed TLS does it all.
extern "C" sgx_status_t sgx_init_crypto_lib(uint64_t, uint32_t*) { return SGX_SUCCESS; }

// For std::thread::hardware_concurrency().
extern "C" int get_nprocs() { return static_cast<int>(cores); }

extern "C" void run_enclave(void* rings, uint32_t core_count, const char* collateral, size_t collateral_bytes) {
  // Rings inside the enclave would have it write over its own memory, and send that out.
  if (rings == nullptr || sgx_is_outside_enclave(rings, sizeof(boundary::SharedMemory)) != 1) return;
  if (reinterpret_cast<uintptr_t>(rings) % alignof(boundary::SharedMemory) != 0 || has_started.exchange(true)) return;
  sgx_lfence();
  cores = std::clamp<uint32_t>(core_count, 1, kThreads);
  serve(*static_cast<boundary::SharedMemory*>(rings),
        collateral != nullptr ? ByteView(collateral, collateral_bytes) : "");
}

}  // namespace tfaas::sgx_sdk
