#pragma once

#include <google/protobuf/message_lite.h>

#include <optional>
#include <string>

#include "enclave/base/bytes.h"

namespace tfaas::dcap {

// Reads JSON into a message of tcb.proto, and skips the fields that it does not declare.
bool parse_document(ByteView json, google::protobuf::MessageLite& document);

// Intel writes hex in either case.
std::optional<Bytes> from_document_hex(std::string hex);

}  // namespace tfaas::dcap
