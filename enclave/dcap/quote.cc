#include "enclave/dcap/quote.h"

#include <optional>

#include "enclave/dcap/flaw.h"

namespace tfaas::dcap {
namespace {

constexpr size_t kHeaderBytes = 48;
constexpr size_t kReportBytes = 384;
constexpr uint32_t kKeyTypeEcdsaP256 = 2;
constexpr uint32_t kTeeTypeSgx = 0;
constexpr uint32_t kTeeTypeTdx = 0x81;
constexpr uint32_t kCertificationTypePckChain = 5;
constexpr uint32_t kCertificationTypeQeReport = 6;

uint32_t from_little_endian(ByteView bytes) {
  uint32_t value = 0;
  for (size_t i = 0; i < bytes.size(); ++i) value |= uint32_t{static_cast<uint8_t>(bytes[i])} << (8 * i);
  return value;
}

// Keeps the first thing that was wrong, so that a whole layout can be read before one check.
class Cursor {
 public:
  explicit Cursor(ByteView bytes) : rest_(bytes) {}

  ByteView take(size_t size_bytes) {
    expect(size_bytes <= rest_.size(), "the quote is cut short");
    const ByteView taken = rest_.substr(0, size_bytes);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  uint32_t number(size_t size_bytes) { return from_little_endian(take(size_bytes)); }
  [[nodiscard]] ByteView rest() const { return rest_; }

  // Each nested part of a quote is the last field of its parent.
  void enter_last_field() {
    const size_t size_bytes = number(4);
    expect(size_bytes <= rest_.size(), "the quote is cut short");
    expect(size_bytes >= rest_.size(), "the quote has bytes past its end");
  }
  void enter_certification_data(uint32_t type) {
    expect(number(2) == type, "the quote carries no certificate chain");
    enter_last_field();
  }

  void expect(bool holds, const std::string& reason) {
    if (!holds && !failure_) failure_ = flaw(reason);
  }
  [[nodiscard]] const std::optional<Failure>& failure() const { return failure_; }

 private:
  ByteView rest_;
  std::optional<Failure> failure_;
};

// Gives the version.
uint32_t read_header(Cursor& cursor) {
  Cursor header(cursor.take(kHeaderBytes));
  const uint32_t version = header.number(2);
  const uint32_t key_type = header.number(2);
  const uint32_t tee_type = header.number(4);
  cursor.expect(tee_type != kTeeTypeTdx, "the quote is from TDX, not SGX");
  cursor.expect(version == 3 || version == 4, "the quote has version " + std::to_string(version) + ", not 3 or 4");
  cursor.expect(tee_type == kTeeTypeSgx, "the quote is from an unknown kind of hardware, not SGX");
  cursor.expect(key_type == kKeyTypeEcdsaP256, "the quote is not signed with ECDSA P-256");
  return version;
}

Report parse_report(ByteView bytes) {
  return {.mrenclave = Bytes(bytes.substr(64, 32)),
          .mrsigner = Bytes(bytes.substr(128, 32)),
          .isv_prod_id = static_cast<uint16_t>(from_little_endian(bytes.substr(256, 2))),
          .isv_svn = static_cast<uint16_t>(from_little_endian(bytes.substr(258, 2))),
          .misc_select = Bytes(bytes.substr(16, 4)),
          .attributes = Bytes(bytes.substr(48, 16)),
          .report_data = Bytes(bytes.substr(320))};
}

}  // namespace

Result<Quote> parse_quote(ByteView bytes) {
  Cursor cursor(bytes);
  Quote quote;
  const uint32_t version = read_header(cursor);
  const ByteView report = cursor.take(kReportBytes);
  cursor.enter_last_field();
  quote.signature = cursor.take(64);
  quote.attestation_key = cursor.take(64);
  // Version 4 wraps the same fields once more.
  if (version == 4) cursor.enter_certification_data(kCertificationTypeQeReport);
  quote.qe_report_bytes = cursor.take(kReportBytes);
  quote.qe_signature = cursor.take(64);
  quote.qe_authentication_data = cursor.take(cursor.number(2));
  cursor.enter_certification_data(kCertificationTypePckChain);
  if (cursor.failure()) return *cursor.failure();

  quote.pck_chain = cursor.rest();
  quote.signed_bytes = bytes.substr(0, kHeaderBytes + kReportBytes);
  quote.report = parse_report(report);
  quote.qe_report = parse_report(quote.qe_report_bytes);
  return quote;
}

}  // namespace tfaas::dcap
