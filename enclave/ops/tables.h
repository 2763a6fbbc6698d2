// Every op that a function can reach.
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

inline constexpr std::array kTables{
    buffer_ops, compression_ops, url_ops,    url_pattern_ops, json_ops,       utf8_ops,
    hash_ops,   kdf_ops,         cipher_ops, key_part_ops,    key_format_ops, key_use_ops,
};

}  // namespace tfaas::ops
