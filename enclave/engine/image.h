#pragma once

#include "enclave/engine/compiler.h"

namespace tfaas::engine {

// At each start rather than shipped, so that the only input is the measured source. V8 has no isolate yet.
Image make_image();

}  // namespace tfaas::engine
