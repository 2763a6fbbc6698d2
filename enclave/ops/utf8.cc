#include <utf8_validity.h>

#include "enclave/ops/tables.h"

namespace tfaas::ops {
namespace {

Value encode_utf8(const Arguments& arguments) { return Buffer{arguments.utf8(0)}; }

Value decode_utf8(const Arguments& arguments) { return Utf8{std::string(arguments.bytes(0))}; }

Value is_utf8(const Arguments& arguments) { return utf8_range::IsStructurallyValid(arguments.bytes(0)); }

}  // namespace

std::span<const Op> utf8_ops() {
  static constexpr std::array kOps{Op{"encodeUtf8", encode_utf8}, Op{"decodeUtf8", decode_utf8}, Op{"isUtf8", is_utf8}};
  return kOps;
}

}  // namespace tfaas::ops
