#include "enclave/sgx-sdk/mode.h"

namespace tfaas::sgx_sdk {

std::unique_ptr<Platform> adapt_to_mode(std::unique_ptr<Platform> cpu, ByteView) { return cpu; }

}  // namespace tfaas::sgx_sdk
