// What the enclave needs from the machine under it. Only this folder knows which kind that is.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "enclave/base/bytes.h"

namespace tfaas {

class Platform {
 public:
  virtual ~Platform() = default;

  [[nodiscard]] virtual std::string_view mode() const = 0;
  // True where functions are only tried out, as nothing is protected from the operator.
  [[nodiscard]] virtual bool is_for_development() const = 0;
  [[nodiscard]] virtual Bytes sealing_key() const = 0;
  // A DCAP quote of this enclave, over 64 bytes.
  [[nodiscard]] virtual Bytes quote(ByteView report_data) const = 0;
  // Gives up all that only starting needs, such as files. It comes before the first byte from the host is read.
  virtual void confine() const = 0;
};

// Throws if the arguments name no platform, or it cannot be used.
std::unique_ptr<Platform> open_platform(std::span<char*> arguments);

}  // namespace tfaas
