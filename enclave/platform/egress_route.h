#pragma once

#include <cstdint>

namespace tfaas {

// Where a function's `fetch` goes, once its egress list has allowed it.
enum class EgressRoute : uint8_t {
  kDirect,
  // To a test's mock, in the clear and with the whole URL, as to an HTTP proxy. Only an emulated launch can ask for it.
  kInsecureMock,
};

}  // namespace tfaas
