// A loader that calls into a simulated enclave as no honest one would. It prints each call that the enclave turned
// down.
#include <sgx_urts.h>

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <memory>
#include <string>
#include <thread>

#include "boundary/layout.h"
#include "lean_u.h"

namespace {

sgx_enclave_id_t enclave = 0;
const auto rings = std::make_unique<std::array<tfaas::boundary::SharedMemory, 2>>();
bool is_start_honest = false;

void note(const char* call, sgx_status_t status) { std::cout << call << (status == SGX_SUCCESS ? "\n" : " failed\n"); }
sgx_status_t start_with(void* address) { return run_enclave(enclave, address, 1, nullptr, 0); }

// The middle of the one mapping that is as large as the enclave's heap.
void* address_in_enclave() {
  std::ifstream maps("/proc/self/maps");
  uintptr_t start = 0;
  uintptr_t end = 0;
  char dash = 0;
  for (std::string rest; maps >> std::hex >> start >> dash >> end && std::getline(maps, rest);) {
    if (end - start >= TFAAS_HEAP_BYTES && rest.starts_with(" rw"))
      return reinterpret_cast<void*>(start + (TFAAS_HEAP_BYTES / 2));
  }
  std::abort();
}

}  // namespace

// The enclave's first call out, so it has started.
uint32_t get_quoting_enclave(sgx_target_info_t*) {
  if (is_start_honest) {
    is_start_honest = false;
    std::thread([] { note("a second start", start_with(&rings->back())); }).join();
  }
  std::cout << "started" << std::endl;
  std::_Exit(EXIT_SUCCESS);
}

uint32_t get_quote(const sgx_report_t*, char*, size_t, uint32_t*) { std::abort(); }
void ring_doorbell() { std::abort(); }
int wait_for_doorbell() { std::abort(); }
void exit_process(int) { std::abort(); }

int main(int argc, char** argv) {
  if (argc != 2 || sgx_create_enclave(argv[1], 0, nullptr, nullptr, &enclave, nullptr) != SGX_SUCCESS)
    return EXIT_FAILURE;
  note("no rings", start_with(nullptr));
  note("rings inside the enclave", start_with(address_in_enclave()));
  note("unaligned rings", start_with(reinterpret_cast<char*>(rings->data()) + 1));
  note("a thread that was not asked for", run_thread(enclave, 1));
  note("a thread past the last", run_thread(enclave, UINT32_MAX));
  is_start_honest = true;
  note("an honest start", start_with(rings->data()));
}
