#include "enclave/identity/handover_rule.h"

#include "enclave/crypto/symmetric.h"
#include "enclave/dcap/floor.h"
#include "enclave/dcap/pck.h"
#include "enclave/dcap/quote.h"
#include "enclave/identity/names.h"

namespace tfaas {

Bytes report_data_for(ByteView label, ByteView statement) {
  return crypto::sha256(crypto::transcript({label, statement})) + Bytes(32, '\0');
}

Runtime runtime_of(ByteView own_quote) {
  Result<dcap::Quote> quote = dcap::parse_quote(own_quote);
  if (!quote) throw std::runtime_error("this enclave's own quote is refused: " + quote.failure().message);
  return {.measurement = quote->report.mrenclave, .cpu = dcap::platform_id_of(quote->pck_chain)};
}

Result<Runtime> check_platform(const Platform& own, ByteView quote, const proto::Collateral& collateral,
                               ByteView report_data, Time now) {
  auto verified = dcap::verify_quote(quote, collateral, own.root_of_trust(), to_unix_ms(now) / 1000);
  if (!verified) return verified.failure();
  // This release mitigates no advisory in software. No option widens this, as the host would be the one to pass it.
  if (verified->tcb.status != "UpToDate") {
    return unauthorized("its platform's TCB status is " + verified->tcb.status + ", not UpToDate");
  }
  if (verified->tcb.evaluation_data_number < dcap::kMinEvaluationDataNumber) {
    return unauthorized("its collateral is from TCB evaluation " +
                        std::to_string(verified->tcb.evaluation_data_number) + ", and this runtime takes none before " +
                        std::to_string(dcap::kMinEvaluationDataNumber));
  }
  if (verified->report.report_data != report_data) return unauthorized("its quote does not cover what it says");
  return runtime_of(quote);
}

Result<Approvals> check_terms(const proto::Claims& giver, ByteView giver_measurement, const proto::Applicant& receiver,
                              ByteView receiver_measurement) {
  if (giver.format_version() != 1 || receiver.format_version() != 1) return unauthorized("its format is not known");
  // Not even a council can waive this: the lean engine's small trusted base would be a lie.
  if (engine_named(giver.engine()) != engine_named(receiver.engine())) {
    return unauthorized("the realm is on the " + engine_named(giver.engine()) +
                        " engine, and two engines never share a realm. Start the new node with that --engine");
  }
  if (!is_same_council(giver.council(), receiver.council())) {
    return unauthorized("the realm's council is not the one that the new node was told. The realm has " +
                        describe_council(giver.council()));
  }
  if (giver.tenants() != receiver.tenants()) {
    return unauthorized("the realm's tenants are not the ones that the new node was told. The realm is for " +
                        describe_tenants(giver.tenants()));
  }
  if (giver_measurement != receiver_measurement) {
    return select_approvals(giver.council(), receiver.approvals(),
                            {giver.realm(), Bytes(giver_measurement), Bytes(receiver_measurement)});
  }
  if (!receiver.approvals().empty())
    return unauthorized("the realm is on runtime " + to_hex(giver_measurement) + " already");
  return Approvals();
}

}  // namespace tfaas
