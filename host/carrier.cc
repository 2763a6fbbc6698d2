#include "host/carrier.h"

#include <iostream>
#include <iterator>

#include "host/hex.h"

namespace tfaas::host {

proto::Handover carry_by_command(std::string_view application) {
  std::cout << R"({"application":")" << to_hex(application) << "\"}\n" << std::flush;
  proto::Handover handover;
  handover.set_grant(std::string(std::istreambuf_iterator<char>(std::cin), {}));
  if (handover.grant().empty()) handover.set_refusal("no grant came.");
  return handover;
}

}  // namespace tfaas::host
