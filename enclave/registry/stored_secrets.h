// Secrets on their way from the store to the functions that name them.
#pragma once

#include <map>
#include <string>

#include "enclave/registry/entries.h"
#include "enclave/registry/function.h"

namespace tfaas {

// By name.
using SecretPlaces = std::map<std::string, proto::Blob>;

// These two need the turn at the tree. The first leaves out those that do not exist.
Task<Result<SecretPlaces>> locate_secrets(Tree* tree, std::string function_id, const proto::FunctionEntry* entry);
// Fails with the names of all that these functions need, and that do not exist.
Task<Result<>> check_secrets_exist(Tree* tree, const FunctionEntries* entries);

Task<Result<Secrets>> read_secrets(Records* records, SecretPlaces places);

// For a call to a function that lacks some. Only its owner learns which.
Failure secrets_deleted(const Function& function, bool is_for_owner);

}  // namespace tfaas
