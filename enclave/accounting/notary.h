// Signs receipts, in the format of docs/receipts.md. Runs under the enclave's lock.
#pragma once

#include "enclave/accounting/receipt_shelf.h"
#include "enclave/identity/attester.h"
#include "enclave/scheduler/call.h"

namespace tfaas {

class Notary {
 public:
  enum class Delivery : uint8_t { kWithResult, kFetched };

  Notary(const Attester& attester, Clock& clock) : attester_(attester), clock_(clock) {}

  // Gives the call a receipt, before it is admitted.
  Result<> open(Call& call, const std::string& nonce, Delivery delivery);
  // Once its caller has been let in. It fails if there is no room for the receipt to wait in.
  Result<> admit(Receipt& receipt, const std::string& function_id);
  // Answers a request for a path below kReceiptPath.
  void serve(Call& call, const RequestHead& head);

 private:
  void issue(Receipt& receipt, const Call& call, const std::string& nonce);

  const Attester& attester_;
  Clock& clock_;
  ReceiptShelf shelf_;
};

}  // namespace tfaas
