#include "enclave/accounting/notary.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "enclave/accounting/receipt.h"
#include "enclave/base/calendar.h"

namespace tfaas {
namespace {

// Its compact dump is the canonical form of all that a receipt has: ASCII text, and integers below 2^53.
using Json = nlohmann::json;

constexpr size_t kMaxNonceBytes = 128;
// All of a receipt but its evidence and its hops.
constexpr size_t kStatementBytes = 2 * kKiB;
// One length for all, so that it gives nothing away.
constexpr size_t kSealedBytes = 256;

// Anyone can turn (r, s) into (r, -s). Only the lower counts, so that a receipt has one signature.
Bytes with_low_s(Bytes signature) {
  Bytes negated = *from_hex("ffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551");  // The curve's order.
  const Bytes s = signature.substr(negated.size());
  int borrow = 0;
  for (size_t i = negated.size(); i-- > 0;) {
    const int difference = unsigned_data(negated)[i] - unsigned_data(s)[i] - borrow;
    borrow = difference < 0 ? 1 : 0;
    negated[i] = static_cast<char>(difference);
  }
  return signature.replace(s.size(), s.size(), std::min(s, negated));
}

Json salted_hash(const CallFacts& facts, ByteView role, const std::optional<Digest>& digest) {
  if (!digest) return nullptr;
  const Bytes hashed = crypto::transcript({"tfaas/1 receipt hash", role, name_of(digest->form), digest->sha256});
  return to_hex(crypto::hmac_sha256(facts.salt, hashed));
}

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json json_of_call(const CallFacts& facts) {
  return {{"id", text_or_null(facts.function_id)},
          {"hash", facts.function_hash.empty() ? Json() : Json("sha256:" + to_hex(facts.function_hash))},
          {"requestId", text_or_null(facts.request_id)},
          {"input", salted_hash(facts, "input", facts.input)},
          {"output", salted_hash(facts, "output", facts.output)}};
}

Json json_of_hops(const Trail& trail) {
  Json hops = Json::array();
  for (const auto& facts : trail.listed) {
    Json hop = json_of_call(*facts);
    hop["parent"] = facts->parent ? Json(*facts->parent) : Json();
    hop["outcome"] = facts->outcome.empty() ? "UNFINISHED" : facts->outcome;
    hops.push_back(std::move(hop));
  }
  return hops;
}

Json json_of_resources(const Resources& used) {
  constexpr uint64_t kLargestExact = (uint64_t{1} << 53U) - 1;
  return {{"computeNs", used.compute.count()},
          {"peakMemoryBytes", used.peak_memory_bytes},
          {"memoryByteMs", std::min(used.memory_byte_ms, kLargestExact)}};
}

// Each of these would tell "true" from "false", or a refusal from an answer.
std::string seal_details(const CallFacts& facts, const Resources& used) {
  std::string details = Json{
      {"outcome", facts.outcome},
      {"http", facts.is_http},
      {"status", facts.status == 0 ? Json() : Json(facts.status)},
      {"inputForm", name_of(facts.input->form)},
      {"inputLength", facts.input->length},
      {"inputEnded", facts.is_input_ended},
      {"outputForm", name_of(facts.output->form)},
      {"bytesIn", used.bytes_in},
      {"bytesOut",
       used.bytes_out}}.dump();
  details.resize(kSealedBytes, ' ');
  return crypto::to_base64(crypto::encrypt(facts.salt, "tfaas/1 receipt details", details));
}

}  // namespace

Result<> Notary::open(Call& call, const std::string& nonce, Delivery delivery) {
  const bool is_visible = std::ranges::all_of(nonce, [](char c) { return c > ' ' && c < '\x7f'; });
  if (nonce.empty() || nonce.size() > kMaxNonceBytes || !is_visible) {
    return bad_input("To get a receipt, send one nonce of 1 to 128 ASCII characters, with no spaces.");
  }
  if (!attester_.has_collateral()) {
    return Failure{proto::ERROR_CODE_UNAVAILABLE,
                   "The host has yet to fetch the collateral that a receipt carries. The call did not run: retry it."};
  }
  call.receipt =
      std::make_shared<Receipt>([this, nonce](Receipt& receipt, const Call& ended) { issue(receipt, ended, nonce); });
  if (delivery == Delivery::kFetched) call.receipt->ticket = to_hex(crypto::random_bytes(crypto::kKeyBytes));
  return Ok{};
}

Result<> Notary::admit(Receipt& receipt, const std::string& function_id) {
  if (receipt.ticket.empty()) return Ok{};
  Reservation& room = *receipt.trail()->room;
  room.draw_on(shelf_.allowance_of(function_id, clock_.now()));
  if (room.resize(kStatementBytes + (attester_.evidence().ByteSizeLong() * 4 / 3))) return Ok{};
  return Failure{proto::ERROR_CODE_OVERLOADED,
                 "Too many receipts of this function have yet to be fetched. This call did not run: retry it."};
}

void Notary::issue(Receipt& receipt, const Call& call, const std::string& nonce) {
  const CallFacts& facts = receipt.facts();
  const Time now = clock_.now();
  Json json = json_of_call(facts);
  json["version"] = 1;
  json["nonce"] = nonce;
  json["time"] = format_time(to_unix_ms(now) / 1000);
  json["request"] = salted_hash(facts, "request", Digest{.sha256 = crypto::sha256(facts.request_line)});
  json["resources"] = json_of_resources(call.bill.used());
  json["sealed"] = seal_details(facts, call.bill.used());
  json["hops"] = json_of_hops(*receipt.trail());
  json["hopCount"] = receipt.trail()->count;
  json["evidence"] = crypto::to_base64(attester_.evidence().SerializeAsString());
  const Bytes signature = with_low_s(attester_.sign(crypto::transcript({"tfaas/1 receipt", json.dump()})));
  json["signature"] = to_hex(signature);
  json["salt"] = to_hex(facts.salt);

  if (!receipt.ticket.empty()) return shelf_.put(receipt.ticket, json.dump(), receipt.trail()->room, now);
  receipt.json = json.dump();
}

void Notary::serve(Call& call, const RequestHead& head) {
  if (head.method != "GET") return call.finish(bad_input("Fetch a receipt with GET."));
  std::optional<std::string> json = shelf_.take(head.target.substr(kReceiptPath.size()), clock_.now());
  if (!json) {
    return call.finish(Failure{
        proto::ERROR_CODE_NOT_FOUND,
        "No such receipt is here. One can be fetched once, within 5 minutes of the end of its "
        "response, from the enclave that gave that. Behind a balancer, ask on the same connection, or ask again."});
  }
  call.response = {200, {{"content-type", "application/json"}, {"cache-control", "no-store"}}};
  call.finish(Value{std::move(*json)});
}

}  // namespace tfaas
