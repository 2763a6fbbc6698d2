// The JSON Canonicalization Scheme, RFC 8785. Takes any bytes, on any thread, in time near linear in their length.
#pragma once

#include <functional>

#include "enclave/base/bytes.h"

namespace tfaas {

// Gives `write` the canonical form in pieces. False, with nothing written, if there is none: the text is not JSON, or
// has a name twice in one object, half of a surrogate pair, or a number past the range of a double. Also false past
// 1,000 levels of nesting, or 64 MiB of canonical form.
bool write_canonical_json(ByteView text, const std::function<void(ByteView)>& write);

}  // namespace tfaas
