// The one rule by which a master secret moves. Giver and receiver each apply both halves of it to the other.
// A failure's message is a clause that gives the cause.
#pragma once

#include <string>

#include "enclave/identity/council.h"
#include "enclave/platform/clock.h"
#include "enclave/platform/platform.h"

namespace tfaas {

// What a quote shows of an enclave.
struct Runtime {
  Bytes measurement;
  Bytes cpu;
};

// 64 bytes that commit to `statement`.
Bytes report_data_for(ByteView label, ByteView statement);

// This enclave, by a quote of its own.
Runtime runtime_of(ByteView own_quote);

// The other enclave, if it is under this platform's root, is not in debug, is fully patched, and made `report_data`.
Result<Runtime> check_platform(const Platform& own, ByteView quote, const proto::Collateral& collateral,
                               ByteView report_data, Time now);

// The approvals that allow the handover: none if the two run the same code.
Result<Approvals> check_terms(const proto::Claims& giver, ByteView giver_measurement, const proto::Applicant& receiver,
                              ByteView receiver_measurement);

}  // namespace tfaas
