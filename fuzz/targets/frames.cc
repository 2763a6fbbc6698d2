// A hostile caller on a "tfaas/1" connection.
#include <map>
#include <set>

#include "enclave/channel/frame_session.h"
#include "enclave/crypto/symmetric.h"
#include "fuzz/harness/conversation.h"
#include "fuzz/harness/target.h"

namespace tfaas::fuzz {
namespace frames {

// kFrame has a header's length in one byte, the header, and a payload. kProve sends the owner's proof.
enum Action : uint8_t { kFrame = kFirstMessage, kProve, kLargeChunk, kActionCount };

constexpr ByteView kExporter = "the exporter of this connection.";

Bytes to_frame(ByteView header, ByteView payload) {
  return (number<uint32_t>(header.size()) + number<uint32_t>(payload.size())).append(header).append(payload);
}

const Bytes& proof_frame() {
  static const Bytes frame = [] {
    const Realm& realm = Realm::shared();
    proto::ClientFrame header;
    header.set_id(2);
    header.mutable_authenticate()->set_public_key(realm.key.public_key());
    header.mutable_authenticate()->set_signature(
        realm.key.sign(crypto::transcript({"tfaas/1 provider proof", realm.secrets.id(), kExporter})));
    return to_frame(header.SerializeAsString(), "");
  }();
  return frame;
}

Bytes encode(Step step) {
  if (step.action == kProve) return proof_frame();
  const uint8_t first = take_number(step.bytes);
  if (step.action == kFrame) {
    const ByteView header = step.bytes.substr(0, first);
    return to_frame(header, step.bytes.substr(header.size()));
  }
  proto::ClientFrame header;
  header.set_id(first);
  header.mutable_chunk();
  return to_frame(header.SerializeAsString(), Bytes(512 * take_number(step.bytes), 'x'));
}

class Listener {
 public:
  explicit Listener(bool is_owner) : is_owner_(is_owner) {}

  void hear(const proto::ServerFrame& frame) {
    require(!has_failed_, "nothing follows the failure of the connection");
    require(frame.id() != 0 || frame.has_failure() || frame.has_go_away(), "a reply has its request's id");
    require(is_attested_ || frame.id() == 0 || frame.has_evidence(), "attestation comes before anything else");
    is_attested_ = is_attested_ || frame.has_evidence();
    has_failed_ = frame.id() == 0 && frame.has_failure();
    if (frame.has_function_list()) reach("a list");
    if (frame.has_credit()) reach("credit");
    require(is_owner_ || !frame.has_function_list(), "a stranger has no functions to list");
    require(is_owner_ || frame.failure().stack().empty(), "a stranger sees no stack");
    if (frame.has_function_info()) hear_manifest(frame.function_info().signed_manifest().manifest());

    if (frame.has_stream_start()) streams_[frame.id()] = frame.stream_start().request_id();
    if (frame.has_chunk()) {
      reach("a chunk");
      require(streams_.contains(frame.id()) && !ended_.contains(streams_[frame.id()]), "a chunk is within its stream");
    }
    require(is_owner_ || !frame.has_state_answer(), "a stranger reads no state");
    if (frame.has_state_answer()) reach("a state's answer");
    if (frame.has_output()) reach("an output");
    const std::string& request_id = frame.has_output() ? frame.output().request_id() : frame.failure().request_id();
    require(request_id.empty() || ended_.insert(request_id).second, "a call has one result");
  }

 private:
  void hear_manifest(ByteView bytes) const {
    proto::Manifest manifest;
    require(manifest.ParseFromString(bytes), "a described manifest parses");
    require(is_owner_ || manifest.is_public(), "a stranger cannot describe a private function");
    if (manifest.name() == "new") reach("a deployed function");
  }

  bool is_owner_;
  bool is_attested_ = false;
  bool has_failed_ = false;
  std::map<uint32_t, std::string> streams_;
  std::set<std::string> ended_;
};

void run(ByteView input) {
  const std::vector<Step> steps = steps_of(input, kActionCount);
  const bool is_owner = std::ranges::count(steps, kProve, &Step::action) > 0;
  Conversation talk;
  const RealmRequests refuse{
      [](const std::string&, ByteView) { return unauthorized("No node may join."); },
      [](std::string, uint64_t) -> Task<Result<ManagementReply>> { co_return unauthorized("No usage is kept."); }};
  const auto make_session = [&](Transport& transport) {
    return std::make_shared<FrameSession>(transport, Bytes(kExporter), *Realm::shared().attester, talk.open.registry,
                                          talk.gateway, refuse);
  };
  talk.play(make_session, steps, encode);
  if (talk.engine.has_run_private_function) reach("a private function");
  require(is_owner || !talk.engine.has_run_private_function, "a stranger runs no private function");
  require(is_owner || talk.open.host.records == Realm::shared().records, "a stranger changes nothing in the store");

  Listener listener(is_owner);
  ByteView rest = talk.received;
  while (!rest.empty()) {
    const bool has_lengths = rest.size() >= 8;
    const size_t header_bytes = take_number<uint32_t>(rest);
    const size_t frame_bytes = header_bytes + take_number<uint32_t>(rest);
    if (!has_lengths || frame_bytes > rest.size()) return require(!talk.stayed_open, "a frame is whole");
    proto::ServerFrame frame;
    require(frame.ParseFromString(rest.substr(0, header_bytes)), "a frame's header parses");
    listener.hear(frame);
    rest.remove_prefix(frame_bytes);
  }
}

Bytes frame(uint32_t id, const std::function<void(proto::ClientFrame&)>& fill, ByteView payload = {}) {
  proto::ClientFrame header;
  header.set_id(id);
  fill(header);
  return step(kFrame, number(header.ByteSizeLong()).append(header.SerializeAsString()).append(payload));
}

Bytes call(uint32_t id, std::string_view name, ByteView input, void (*adjust)(proto::Call&) = nullptr) {
  const auto fill = [&](proto::ClientFrame& header) {
    header.mutable_call()->set_function_id(Realm::shared().id_of(name));
    if (adjust != nullptr) adjust(*header.mutable_call());
  };
  return frame(id, fill, input);
}

std::vector<Bytes> make_seeds() {
  using engine::EffectKind;
  const Realm& realm = Realm::shared();
  proof_frame();
  const auto streamed = [](proto::Call& call) { call.set_input_streams(true); };
  const auto as_http = [](proto::Call& call) {
    call.mutable_http()->set_method("POST");
    call.mutable_http()->set_target("/path");
    call.mutable_http()->add_headers()->set_name("host");
  };
  const auto describe = [&](std::string_view name) {
    return frame(8, [&](auto& header) { header.mutable_describe()->set_function_id(realm.id_of(name)); });
  };
  const Bytes attest = frame(1, [](auto& header) { header.mutable_attest()->set_nonce(Bytes(32, 'n')); });
  const Bytes chunk = frame(3, [](auto& header) { header.mutable_chunk(); }, "some");
  const Bytes last_chunk = frame(3, [](auto& header) { header.mutable_chunk()->set_is_last(true); }, "more");
  const Bytes credit = frame(3, [](auto& header) { header.mutable_credit()->set_cost(100'000); });
  const Bytes cancel = frame(3, [](auto& header) { header.mutable_cancel(); });
  const Bytes deploy = frame(
      4, [](auto& header) { header.mutable_deploy(); },
      realm.sign(Realm::manifest_named("new").SerializeAsString(), "new").SerializeAsString());
  const Bytes list = frame(5, [](auto& header) { header.mutable_list_functions(); });
  const Bytes remove = frame(6, [](auto& header) { header.mutable_delete_function()->set_name("pipe"); });
  const Bytes map = frame(7, [](auto& header) { header.mutable_get_source_map()->set_name("echo"); });
  const Bytes present = frame(9, [](auto& header) { header.mutable_present()->set_sequence(1); });
  const auto use_state = [](proto::UseState::Action action) {
    return frame(10, [&](proto::ClientFrame& header) {
      proto::UseState& use = *header.mutable_use_state();
      use.set_name("echo");
      use.set_action(action);
      use.set_key("key");
      use.set_limit(1);
    });
  };
  const Bytes state = use_state(proto::UseState::INCREMENT) + use_state(proto::UseState::LIST);
  return {
      attest + call(3, "echo", "[1]") + call(4, "early", "{}", as_http) + call(5, "private", "") + describe("private"),
      attest + step(kSplit, number(2)) + call(3, "pipe", "", streamed) + chunk + credit + last_chunk,
      attest + call(3, "pipe", "", streamed) + step(kRepeat, number(5)) + step(kLargeChunk, "\3\x7f") + credit + cancel,
      attest + step(kHold, number(kHeldStore)) + call(3, "echo", "", streamed) + chunk + step(kHold) + step(kGoAway),
      attest + step(kProve) + call(3, "private", "1") + deploy + describe("new") + list + map + present,
      attest + state + step(kProve) + state,
      attest + step(kProve) + call(3, "pipe", "", streamed) + remove + last_chunk + step(kFailWrites) + deploy,
      attest + deploy + list + remove + step(kWait, number(5)) + step(kHangUp),
      attest + call(3, "forge", forged(EffectKind::kLinger) + forged(EffectKind::kThrow, 0, "oops"), as_http),
  };
}

}  // namespace frames

const Target kFrames{
    "frames",
    frames::run,
    frames::make_seeds,
    {"an output", "a chunk", "credit", "a list", "a private function", "a deployed function", "a state's answer"}};

}  // namespace tfaas::fuzz
