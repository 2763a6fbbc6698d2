// A function shares its context with the API, so these forge the effects that the API would never emit.
#include "enclave/scheduler/instance.h"

#include <gtest/gtest.h>

#include "enclave/storage/memory_host.h"

namespace tfaas {
namespace {

using engine::EffectKind;

class InstanceTest : public testing::Test, public Responder, public Network {
 protected:
  InstanceTest() {
    instance.on_stirred = [] {};
  }

  static FunctionRef make_function() {
    auto function = std::make_shared<Function>();
    function->manifest.set_timeout_ms(1000);
    return function;
  }

  CallRef enqueue(std::optional<RequestHead> request = {}) {
    auto call = std::make_shared<Call>(*this, 0, "request-id");
    call->request = std::move(request);
    call->admit(function, {});
    call->end_input();
    call->deadline = now + timeout_of(*function);
    waiting.push(call);
    return call;
  }

  uint64_t start(std::optional<RequestHead> request = {}) {
    const CallRef call = enqueue(std::move(request));
    while (call->id() == 0 && instance.take_step(now)) continue;
    EXPECT_NE(call->id(), 0U);
    return call->id();
  }

  void emit(engine::Effect effect) { instance.apply(effect, std::make_shared<Call>(*this, 0, "account"), now); }

  std::unique_ptr<Egress> open_egress(FunctionRef) override { return nullptr; }
  void on_admitted(Call&) override {}
  void on_input_wanted(Call&, size_t) override {}
  void on_stream_start(Call&) override { heard.emplace_back("start"); }
  void on_chunk(Call&, Value chunk) override { heard.push_back(chunk.bytes); }
  void on_result(Call&, Result<Value> result) override {
    heard.push_back(outcome_of(result));
    if (!result) failure = result.failure();
  }

  using Heard = std::vector<std::string>;
  Heard heard;
  Failure failure{};
  Time now = Clock().now();
  FunctionRef function = make_function();
  CallQueue waiting;
  Instance instance{function, waiting, std::make_shared<Allowance>(SIZE_MAX), *this};
};

TEST_F(InstanceTest, GivesACallOneResultAndNoneToACallThatHasNotStarted) {
  const uint64_t id = start();
  enqueue();
  for (const uint64_t target : {id, id, id + 2, uint64_t{0}}) emit({.kind = EffectKind::kEnd, .id = target});
  EXPECT_EQ(heard, Heard{"ok"});
}

TEST_F(InstanceTest, CountsTheRoomThatItMakesForAClaimedLength) {
  const auto allowance = std::make_shared<Allowance>(64 * kMiB);
  Call call(*this, 0, "request-id");
  ASSERT_TRUE(call.reserve(allowance, 0));
  engine::Effect read{.kind = EffectKind::kReadAll, .number = 32 * kMiB};
  call.apply(read);
  call.add_input(Bytes(kKiB, 'a'));
  EXPECT_EQ(allowance->room_bytes(), (64 * kMiB) - (8 * kKiB));
}

TEST_F(InstanceTest, DropsChunksThatDoNotWaitForRoom) {
  const uint64_t id = start();
  emit({.kind = EffectKind::kStartStream, .id = id});
  for (const char* chunk : {"a", "b", "c"}) emit({.kind = EffectKind::kWrite, .id = id, .data = chunk});
  EXPECT_EQ(heard, (Heard{"start", "a"}));
}

TEST_F(InstanceTest, LetsNoResponseSplitOrDesynchroniseItsConnection) {
  const RequestHead get{"GET", "/"};
  emit({.kind = EffectKind::kEnd, .id = start(get), .number = 200, .text = "x\na\rset-cookie: b\n"});
  emit({.kind = EffectKind::kEnd, .id = start(get), .number = 200, .text = "Set-Cookie\nb\n"});
  emit({.kind = EffectKind::kEnd, .id = start(get), .number = 101});
  emit({.kind = EffectKind::kStartStream, .id = start(get), .number = 204});
  emit({.kind = EffectKind::kStartStream, .id = start(RequestHead{"HEAD", "/"}), .number = 200});
  EXPECT_EQ(heard, Heard(5, "FUNCTION_ERROR"));
}

TEST_F(InstanceTest, KeepsWhatWasThrownFromAStranger) {
  emit({.kind = EffectKind::kThrow, .id = start(), .text = "secret", .data = "secret", .data_is_text = true});
  EXPECT_EQ((failure.message + failure.stack).find("secret"), std::string::npos);
  EXPECT_NE(failure.message.find("request-id"), std::string::npos);
}

TEST_F(InstanceTest, KeepsWaitingCallsWhenItsSandboxEnds) {
  const CallRef culprit = enqueue();
  ASSERT_TRUE(instance.take_step(now));
  start();
  enqueue();
  instance.end(culprit.get(), {proto::ERROR_CODE_CPU_LIMIT, ""});
  EXPECT_EQ(heard, (Heard{"CPU_LIMIT", "UNAVAILABLE"}));
  EXPECT_TRUE(instance.take_step(now));
}

TEST_F(InstanceTest, HasNothingToDoForATimerWhileThereIsNoCall) {
  const uint64_t id = start();
  emit({.kind = EffectKind::kWakeAt, .id = id, .number = 0});
  EXPECT_TRUE(instance.has_own_step(now));
  emit({.kind = EffectKind::kEnd, .id = id});
  EXPECT_FALSE(instance.has_own_step(now));
  EXPECT_EQ(instance.next_alarm(now), Time::max());
}

}  // namespace
}  // namespace tfaas
