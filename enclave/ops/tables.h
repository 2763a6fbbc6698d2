// Every op that a function can reach.
#pragma once

#include <array>
#include <span>

#include "enclave/ops/op.h"

namespace tfaas::ops {

std::span<const Op> buffer_ops();
std::span<const Op> utf8_ops();

inline constexpr std::array kTables{
    buffer_ops,
    utf8_ops,
};

}  // namespace tfaas::ops
