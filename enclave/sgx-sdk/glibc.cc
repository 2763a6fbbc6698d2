// What the libraries expect of glibc, and the SDK's C library lacks.
#include <ctype.h>
#include <link.h>
#include <unistd.h>

#include <array>
#include <clocale>
#include <csignal>
#include <cstddef>
#include <cstdlib>
#include <ctime>

// NOLINTBEGIN(bugprone-reserved-identifier): these names are not ours to choose.
extern "C" {

extern const Elf64_Ehdr __ehdr_start;

// How an exception finds the unwinding tables. The short size keeps libgcc from a cache that would need a lock.
int dl_iterate_phdr(int (*visit)(dl_phdr_info*, size_t, void*), void* context) {
  const auto base = reinterpret_cast<uintptr_t>(&__ehdr_start);
  dl_phdr_info image{.dlpi_addr = base,
                     .dlpi_name = "",
                     .dlpi_phdr = reinterpret_cast<const Elf64_Phdr*>(base + __ehdr_start.e_phoff),
                     .dlpi_phnum = __ehdr_start.e_phnum};
  return visit(&image, offsetof(dl_phdr_info, dlpi_adds), context);
}

// No thread ends, there are no signals and no environment, and the process never forks.
int __cxa_thread_atexit(void (*)(void*), void*, void*) noexcept { return 0; }
int sigaltstack(const stack_t*, stack_t*) noexcept { return 0; }
char* secure_getenv(const char*) noexcept { return nullptr; }
pid_t getpid() noexcept { return 1; }

// The "C" locale, as far as it is read.
lconv* localeconv() noexcept {
  static constinit std::array<char, 2> point{'.', '\0'};
  static constinit lconv numbers{.decimal_point = point.data(), .thousands_sep = &point[1]};
  return &numbers;
}

const int32_t** __ctype_toupper_loc() noexcept {
  static constexpr auto kTable = [] {
    std::array<int32_t, 384> table{};
    for (int c = -128; c < 256; ++c) table.at(c + 128) = c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c;
    return table;
  }();
  static constinit const int32_t* at_zero = &kTable[128];
  return &at_zero;
}

// Mbed TLS reads the date as it verifies a chain. Its verdict on dates is dropped: see enclave/dcap/x509.h.
time_t time(time_t* out) noexcept { return out != nullptr ? *out = 0 : 0; }

tm* gmtime_r(const time_t*, tm* parts) noexcept {
  *parts = {.tm_mday = 1, .tm_year = 70};
  return parts;
}

// It would ask with CPUID, which an enclave may not run. Every CPU with SGX has AES-NI and PCLMULQDQ.
int __wrap_mbedtls_aesni_has_support(unsigned) { return 1; }

}  // extern "C"

// These two would bring in the C++ library's streams and locales, and its demangler.
namespace std {
void ios_base_library_init() {}
}  // namespace std

namespace __gnu_cxx {
void __verbose_terminate_handler() { std::abort(); }
}  // namespace __gnu_cxx
// NOLINTEND(bugprone-reserved-identifier)
