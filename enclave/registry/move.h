#pragma once

#include <string>

#include "enclave/storage/records.h"

namespace tfaas {

// Fills an empty store with the registry in `source`, each record of which is checked and encrypted anew.
Task<Result<>> move_registry(Records* source, Records* target, std::string realm);

}  // namespace tfaas
