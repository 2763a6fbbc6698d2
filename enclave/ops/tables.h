#pragma once

#include <array>
#include <span>

#include "enclave/ops/op.h"

namespace tfaas::ops {

std::span<const Op> buffer_ops();
std::span<const Op> compression_ops();
std::span<const Op> url_ops();
std::span<const Op> url_pattern_ops();
std::span<const Op> json_ops();
std::span<const Op> utf8_ops();
std::span<const Op> hash_ops();
std::span<const Op> kdf_ops();
std::span<const Op> cipher_ops();
std::span<const Op> key_part_ops();
std::span<const Op> key_format_ops();
std::span<const Op> key_use_ops();
std::span<const Op> suite_ops();

using Table = std::span<const Op> (*)();
// Each enclave defines this, and has only the ops that it lists.
std::span<const Table> op_tables();

}  // namespace tfaas::ops
