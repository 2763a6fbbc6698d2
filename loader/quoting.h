// Who answers the enclave's requests for quotes: hardware.cc or simulation.cc.
#pragma once

#include <span>
#include <string>

namespace tfaas::loader {

// Takes the arguments after the enclave's file, and gives the collateral to start with, if any. Throws if it cannot.
std::string start_quoting(std::span<char*> arguments);

}  // namespace tfaas::loader
