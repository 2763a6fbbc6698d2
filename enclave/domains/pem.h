// Reads the files that a provider got from its certificate authority, and says what is wrong with them.
#pragma once

#include <vector>

#include "enclave/base/result.h"
#include "enclave/crypto/openssl/certificate.h"

namespace tfaas {

using PrivateKey = crypto::Owned<EVP_PKEY, EVP_PKEY_free>;

// At least one certificate. Each of these two skips the other's blocks, so one file can serve for both.
Result<std::vector<crypto::Certificate>> read_chain(std::string_view pem);
Result<PrivateKey> read_private_key(std::string_view pem);

}  // namespace tfaas
