#include "enclave/dcap/documents.h"

#include "enclave/json/schema.h"

namespace tfaas::dcap {
namespace {

// A FileDescriptorSet of tcb.proto.
constexpr unsigned char kSchema[] = {
#embed "tcb.descriptors"
};

}  // namespace

bool parse_document(ByteView json, google::protobuf::MessageLite& document) {
  return JsonSchema(kSchema).parse(json, std::string(document.GetTypeName()), document);
}

std::optional<Bytes> from_document_hex(std::string hex) {
  for (char& digit : hex) {
    if (digit >= 'A' && digit <= 'F') digit += 'a' - 'A';
  }
  return from_hex(hex);
}

}  // namespace tfaas::dcap
