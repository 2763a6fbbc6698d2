// Work on the whole of a state.
#pragma once

#include "enclave/storage/nodes.h"

namespace tfaas::state {

// Removes its records, a part at a time. Any node may go on where another stopped. False if it is worth another try.
Task<bool> erase_state(Records* realm, Bytes id, NodeCache* cache);

// Writes it anew in another store, under a head that extends its head. Each record is checked on the way.
Task<Result<>> move_state(Records* source, Records* target, Bytes id);

}  // namespace tfaas::state
