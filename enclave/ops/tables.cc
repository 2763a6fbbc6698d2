// Every op that a function can reach in the V8 enclave.
#include "enclave/ops/tables.h"

namespace tfaas::ops {

std::span<const Table> op_tables() {
  static constexpr std::array kTables{
      buffer_ops, compression_ops, url_ops,    url_pattern_ops, json_ops,       utf8_ops,
      hash_ops,   kdf_ops,         cipher_ops, key_part_ops,    key_format_ops, key_use_ops,
  };
  return kTables;
}

}  // namespace tfaas::ops
