// The lite protobuf library reads no JSON, and the full one is five times its size. upb, protobuf's small C library,
// does.
#include "enclave/dcap/documents.h"

#include <google/protobuf/descriptor.upb.h>
#include <upb/json/decode.h>
#include <upb/wire/encode.h>

#include "enclave/crypto/openssl.h"

namespace tfaas::dcap {
namespace {

// A FileDescriptorSet of tcb.proto.
constexpr unsigned char kSchema[] = {
#embed "tcb.descriptors"
};

using Arena = crypto::Owned<upb_Arena, upb_Arena_Free>;
using Schema = crypto::Owned<upb_DefPool, upb_DefPool_Free>;

Schema load_schema(upb_Arena* arena) {
  Schema schema(upb_DefPool_New());
  const auto* files =
      google_protobuf_FileDescriptorSet_parse(reinterpret_cast<const char*>(kSchema), sizeof kSchema, arena);
  upb_Status status{};
  if (!schema || files == nullptr ||
      upb_DefPool_AddFile(schema.get(), *google_protobuf_FileDescriptorSet_file(files, nullptr), &status) == nullptr) {
    throw std::runtime_error("upb cannot load tcb.proto");
  }
  return schema;
}

}  // namespace

bool parse_document(ByteView json, google::protobuf::MessageLite& document) {
  const Arena arena(upb_Arena_New());
  const Schema schema = load_schema(arena.get());
  const upb_MessageDef* type = upb_DefPool_FindMessageByName(schema.get(), std::string(document.GetTypeName()).c_str());
  const upb_MiniTable* layout = upb_MessageDef_MiniTable(type);
  upb_Message* message = upb_Message_New(layout, arena.get());
  upb_Status status{};
  char* encoded = nullptr;
  size_t encoded_bytes = 0;
  // upb takes no text at all for an empty message.
  return !json.empty() &&
         upb_JsonDecode(json.data(), json.size(), message, type, schema.get(), upb_JsonDecode_IgnoreUnknown,
                        arena.get(), &status) &&
         upb_Encode(message, layout, 0, arena.get(), &encoded, &encoded_bytes) == kUpb_EncodeStatus_Ok &&
         document.ParseFromString(ByteView(encoded, encoded_bytes));
}

std::optional<Bytes> from_document_hex(std::string hex) {
  for (char& digit : hex) {
    if (digit >= 'A' && digit <= 'F') digit += 'a' - 'A';
  }
  return from_hex(hex);
}

}  // namespace tfaas::dcap
