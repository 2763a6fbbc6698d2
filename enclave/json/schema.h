// The lite protobuf library reads no JSON, and the full one is five times its size. upb, protobuf's small C library,
// does.
#pragma once

#include <google/protobuf/message_lite.h>

#include <memory>
#include <span>
#include <string>

struct upb_DefPool;

namespace tfaas {

class JsonSchema {
 public:
  // Takes a FileDescriptorSet of one file.
  explicit JsonSchema(std::span<const unsigned char> descriptors);

  // Reads JSON as that file's message `type`, into any message with the same wire format. Unknown members are ignored.
  bool parse(std::string_view json, const std::string& type, google::protobuf::MessageLite& message) const;

 private:
  std::shared_ptr<upb_DefPool> definitions_;
};

}  // namespace tfaas
