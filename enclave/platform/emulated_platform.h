// Stands in for an SGX CPU with files in the data folder. It protects nothing from the operator.
#pragma once

#include <filesystem>
#include <memory>

#include "enclave/platform/platform.h"
#include "tfaas/stored.pb.h"

namespace tfaas {

// Makes the files that are missing.
proto::EmulatedPlatform open_emulated_cpu(const std::filesystem::path& data_dir);

std::unique_ptr<Platform> open_emulated_platform(const std::filesystem::path& data_dir, bool is_under_gramine);

}  // namespace tfaas
