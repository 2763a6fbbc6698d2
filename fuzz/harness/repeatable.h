// Stands in for the clocks and for OpenSSL's randomness, so that an input does the same each time.
#pragma once

#include "enclave/platform/clock.h"

namespace tfaas::fuzz {

void reset_time_and_randomness(uint64_t seed);
void pass_time(Duration duration);

}  // namespace tfaas::fuzz
