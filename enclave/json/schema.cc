#include "enclave/json/schema.h"

#include <google/protobuf/descriptor.upb.h>
#include <upb/json/decode.h>
#include <upb/wire/encode.h>

#include <stdexcept>

#include "enclave/base/owned.h"

namespace tfaas {
namespace {

using Arena = Owned<upb_Arena, upb_Arena_Free>;

}  // namespace

JsonSchema::JsonSchema(std::span<const unsigned char> descriptors) : definitions_(upb_DefPool_New(), upb_DefPool_Free) {
  const Arena arena(upb_Arena_New());
  const auto* files = google_protobuf_FileDescriptorSet_parse(reinterpret_cast<const char*>(descriptors.data()),
                                                              descriptors.size(), arena.get());
  upb_Status status{};
  if (!definitions_ || files == nullptr ||
      upb_DefPool_AddFile(definitions_.get(), *google_protobuf_FileDescriptorSet_file(files, nullptr), &status) ==
          nullptr) {
    throw std::runtime_error("upb cannot load a schema");
  }
}

bool JsonSchema::parse(std::string_view json, const std::string& type, google::protobuf::MessageLite& message) const {
  const Arena arena(upb_Arena_New());
  const upb_MessageDef* definition = upb_DefPool_FindMessageByName(definitions_.get(), type.c_str());
  const upb_MiniTable* layout = upb_MessageDef_MiniTable(definition);
  upb_Message* decoded = upb_Message_New(layout, arena.get());
  upb_Status status{};
  char* encoded = nullptr;
  size_t encoded_bytes = 0;
  // upb takes no text at all for an empty message.
  return !json.empty() &&
         upb_JsonDecode(json.data(), json.size(), decoded, definition, definitions_.get(), upb_JsonDecode_IgnoreUnknown,
                        arena.get(), &status) &&
         upb_Encode(decoded, layout, 0, arena.get(), &encoded, &encoded_bytes) == kUpb_EncodeStatus_Ok &&
         message.ParseFromString(std::string_view(encoded, encoded_bytes));
}

}  // namespace tfaas
