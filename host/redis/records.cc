#include "host/redis/records.h"

#include <utility>
#include <vector>

namespace tfaas::host::redis {
namespace {

constexpr uint64_t kHoldMs = 10;

// Gives 1 for a commit and 0 for a conflict. A partition that is new or frozen gives a mark instead, which only the
// index can judge. A server that is full or read-only refuses the first write, and never a later one.
//
// Sent whole each time, as a server that has lost its scripts would refuse a hash. So it is kept short.
constexpr std::string_view kCommit = R"(local c,k,a=redis.call,KEYS[1],ARGV
local puts,deletes=a[2]+0,a[3]+0
local mark=c('HGET',k,':frozen') or c('EXISTS',k)==0 and 'new'
if mark and mark~=a[1] then return mark end
for i=4,puts-1,2 do
 local value,ending=c('HGET',k,a[i]),a[i+1]
 if (value and value:sub(-#ending))~=(ending~='' and ending) then return 0 end
end
for i=puts,deletes-1,1000 do c('HSET',k,unpack(a,i,math.min(i+999,deletes-1))) end
for i=deletes,#a,1000 do c('HDEL',k,unpack(a,i,math.min(i+999,#a))) end
if mark then c('HDEL',k,':frozen') end
return 1)";

std::string encode_commit(const std::string& key, const std::string& passed_mark, const proto::Commit& commit) {
  const int first_put = 4 + 2 * commit.expectations_size();
  const int first_delete = first_put + 2 * commit.puts_size();
  const std::string puts = std::to_string(first_put);
  const std::string deletes = std::to_string(first_delete);
  std::vector<std::string_view> words{"EVAL", kCommit, "1", key, passed_mark, puts, deletes};
  words.reserve(words.size() + first_delete + commit.deletes_size());
  for (const proto::Expectation& each : commit.expectations()) words.insert(words.end(), {each.name(), each.ending()});
  for (const proto::Put& put : commit.puts()) words.insert(words.end(), {put.name(), put.value()});
  words.insert(words.end(), commit.deletes().begin(), commit.deletes().end());
  return encode(words);
}

proto::StoreReply reply_with(const std::string& failure) {
  proto::StoreReply reply;
  if (!failure.empty()) reply.set_error(failure);
  return reply;
}

std::string explain_refusal(const Index::View& view, const std::string& generation) {
  if (!view.failure.empty()) return view.failure;
  if (view.current == generation && view.mover.starts_with(kBackupMark)) return "a backup is under way";
  if (view.current == generation) return std::string(kFrozenError);
  if (view.current.empty()) return "it has lost its records";
  return "an upgrade or a restore has replaced this node's records";
}

}  // namespace

void Records::submit(proto::StoreRequest request, Store::Callback on_reply) {
  const auto [entry, is_new] = lanes_.try_emplace(std::string(partition_of(request).value_or("")));
  Lane& lane = entry->second;
  if (is_new) {
    lane.partition = Index::name_of(entry->first);
    lane.key = index_.key_of(generation_, lane.partition);
    lane.slot = slot_of(lane.key);
  }
  lane.waiting.push_back({std::move(request), std::move(on_reply), client_.deadline_from_now()});
  advance(lane);
}

void Records::advance(Lane& lane) {
  for (; !lane.waiting.empty() && lane.waiting.front().request.has_get(); lane.waiting.pop_front()) {
    get(lane, std::move(lane.waiting.front()));
  }
  if (lane.waiting.empty() || lane.reads_in_flight > 0 || std::exchange(lane.is_committing, true)) return;
  commit(lane, "");
}

void Records::get(Lane& lane, Job job) {
  ++lane.reads_in_flight;
  client_.send({lane.slot, encode({"HGET", lane.key, job.request.get()}), true, job.deadline_ms},
               [this, &lane, on_reply = std::move(job.on_reply)](const Reply& value, const std::string& failure) {
                 proto::StoreReply reply = reply_with(failure);
                 if (value.is_string()) reply.set_value(value.text());
                 reply.set_is_damaged(failure.ends_with(kForeignKeyError));
                 on_reply(std::move(reply));
                 --lane.reads_in_flight;
                 if (!failure.empty()) fail_overdue(lane, failure);
                 advance(lane);
               });
}

void Records::commit(Lane& lane, const std::string& passed_mark) {
  const Job& job = lane.waiting.front();
  // An empty commit only asks to be told when all before it are done.
  if (job.request.commit().ByteSizeLong() == 0) {
    return client_.send({lane.slot, encode({"EXISTS", lane.key}), true, job.deadline_ms},
                        [this, &lane](const Reply&, const std::string& failure) { end_commit(lane, failure); });
  }
  client_.send({lane.slot, encode_commit(lane.key, passed_mark, job.request.commit()), false, job.deadline_ms},
               [this, &lane](const Reply& outcome, const std::string& failure) {
                 if (outcome.is_string()) return ask_index(lane, std::string(outcome.text()));
                 if (failure.empty() && !outcome.is_integer()) return end_commit(lane, "its reply is malformed");
                 end_commit(lane, failure, failure.empty() && outcome.integer() == 0);
               });
}

void Records::ask_index(Lane& lane, const std::string& mark) {
  index_.admit(generation_, lane.partition, [this, &lane, mark](const Index::View& view) {
    if (view.takes_commits(generation_)) return commit(lane, mark);
    const bool has_time = uv_now(&client_.loop()) < lane.waiting.front().deadline_ms;
    if (!has_time || !view.mover.starts_with(kBackupMark)) return end_commit(lane, explain_refusal(view, generation_));
    if (held_.empty()) hold_timer_.start(kHoldMs);
    held_.push_back(&lane);
  });
}

void Records::release_held() {
  for (Lane* lane : std::exchange(held_, {})) commit(*lane, "");
}

void Records::end_commit(Lane& lane, const std::string& failure, bool is_conflict) {
  const Store::Callback on_reply = std::move(lane.waiting.front().on_reply);
  proto::StoreReply reply = reply_with(failure);
  reply.set_is_conflict(is_conflict);
  on_reply(std::move(reply));
  lane.waiting.pop_front();
  lane.is_committing = false;
  if (!failure.empty()) fail_overdue(lane, failure);
  advance(lane);
}

// Otherwise each commit would take a whole timeout of its own to find that the server does not answer.
void Records::fail_overdue(Lane& lane, const std::string& failure) {
  while (!lane.is_committing && !lane.waiting.empty() && lane.waiting.front().deadline_ms <= uv_now(&client_.loop())) {
    const Store::Callback on_reply = std::move(lane.waiting.front().on_reply);
    lane.waiting.pop_front();
    on_reply(reply_with(failure));
  }
}

}  // namespace tfaas::host::redis
