#include "enclave/ops/op.h"

#include <cmath>

#include "enclave/ops/tables.h"

namespace tfaas::ops {

int64_t Arguments::integer(int index, int64_t min, int64_t max) const {
  const double value = number(index);
  if (value >= static_cast<double>(min) && value <= static_cast<double>(max) && value == std::trunc(value)) {
    return static_cast<int64_t>(value);
  }
  throw Error{"RangeError", "Expected a whole number from " + std::to_string(min) + " to " + std::to_string(max)};
}

const Op* find_op(std::string_view name) {
  for (const auto table : op_tables()) {
    for (const Op& op : table()) {
      if (op.name == name) return &op;
    }
  }
  return nullptr;
}

}  // namespace tfaas::ops
