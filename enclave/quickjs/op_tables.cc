// Every op that a function can reach in the lean enclave.
#include "enclave/ops/tables.h"

namespace tfaas::ops {

std::span<const Table> op_tables() {
  static constexpr std::array kTables{json_ops, utf8_ops, suite_ops};
  return kTables;
}

}  // namespace tfaas::ops
