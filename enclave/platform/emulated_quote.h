// Plays Intel and its quoting enclave, with keys that all derive from one seed.
#pragma once

#include <string>

#include "enclave/base/bytes.h"

namespace tfaas {

// PEM.
std::string make_development_root(ByteView seed);
bool is_development_root(ByteView seed, const std::string& root_pem);

// A version 3 ECDSA quote, laid out as in Intel's DCAP quote library reference.
Bytes make_emulated_quote(ByteView seed, const std::string& root_pem, ByteView measurement, ByteView report_data);

}  // namespace tfaas
