// Who answers the enclave's requests for quotes: hardware.cc or simulation.cc.
#pragma once

#include <filesystem>
#include <string>

namespace tfaas::loader {

// Gives the collateral to start with, if any. Throws if it cannot.
std::string start_quoting(const std::filesystem::path& data_dir);

}  // namespace tfaas::loader
