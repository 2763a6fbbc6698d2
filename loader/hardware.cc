// Quotes from Intel's DCAP library. It is a package of its own, so it is found as the loader starts.
#include <dlfcn.h>

#include <stdexcept>

#include "lean_u.h"
#include "loader/quoting.h"

namespace tfaas::loader {
namespace {

// As in sgx_dcap_ql_wrapper.h.
uint32_t (*get_target_info)(sgx_target_info_t*) = nullptr;
uint32_t (*get_quote_size)(uint32_t*) = nullptr;
uint32_t (*get_quote_of)(const sgx_report_t*, uint32_t, uint8_t*) = nullptr;
constexpr uint32_t kInvalidParameter = 0xe002;

template <typename Function>
void find_function(const char* name, Function& function) {
  void* library = dlopen("libsgx_dcap_ql.so.1", RTLD_NOW);
  function = library != nullptr ? reinterpret_cast<Function>(dlsym(library, name)) : nullptr;
  if (function == nullptr) throw std::runtime_error(std::string(dlerror()) + ". Install Intel's libsgx-dcap-ql");
}

}  // namespace

std::string start_quoting(const std::filesystem::path&) {
  find_function("sgx_qe_get_target_info", get_target_info);
  find_function("sgx_qe_get_quote_size", get_quote_size);
  find_function("sgx_qe_get_quote", get_quote_of);
  return "";
}

extern "C" uint32_t get_quoting_enclave(sgx_target_info_t* target) { return get_target_info(target); }

extern "C" uint32_t get_quote(const sgx_report_t* report, char* quote, size_t room_bytes, uint32_t* quote_bytes) {
  if (const uint32_t error = get_quote_size(quote_bytes); error != 0) return error;
  if (*quote_bytes > room_bytes) return kInvalidParameter;
  return get_quote_of(report, *quote_bytes, reinterpret_cast<uint8_t*>(quote));
}

}  // namespace tfaas::loader
