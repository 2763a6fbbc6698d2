#include "enclave/accounting/usage_reporter.h"

#include <algorithm>

#include "enclave/crypto/symmetric.h"

namespace tfaas {
namespace {

// A report ends with its signature, which tells it from any other.
constexpr size_t kEndingBytes = 64;
// Each is another run's report that came in between.
constexpr int kMaxConflicts = 8;
// While the host refuses reports.
constexpr size_t kMaxUnreportedRows = 16 * UsageDraft::kMaxRows;

void add_unreported(Ledger::Rows& unreported, const Ledger::Rows& rows) {
  for (const auto& [label, tally] : rows) {
    const bool is_excess = !label.tag.empty() && unreported.size() >= kMaxUnreportedRows && !unreported.contains(label);
    unreported[is_excess ? Ledger::Label{label.function_name, "", true} : label].add(tally);
  }
}

Ledger::Rows take_batch(Ledger::Rows& unreported) {
  Ledger::Rows batch;
  while (!unreported.empty() && batch.size() < UsageDraft::kMaxRows)
    batch.insert(batch.end(), unreported.extract(unreported.begin()));
  return batch;
}

}  // namespace

UsageReporter::UsageReporter(Ledger& ledger, HostStore& store, Clock& clock, const Attester& attester,
                             const proto::RealmSecrets& realm, bool is_in_cluster)
    : ledger_(ledger),
      store_(store),
      clock_(clock),
      attester_(attester),
      is_in_cluster_(is_in_cluster),
      master_secrets_(realm.earlier_secrets().begin(), realm.earlier_secrets().end()) {
  master_secrets_.push_back(realm.master_secret());
}

// An idle enclave has no alarm.
Time UsageReporter::next_alarm() const {
  return due_.value_or(ledger_.has_news() || has_unreported_ ? Time() : Time::max());
}

void UsageReporter::supervise(Time now) {
  if (due_ && *due_ <= now) {
    due_.reset();
    report_all(now);
  }
  if (!due_ && (ledger_.has_news() || has_unreported_)) due_ = now + kInterval;
}

bool UsageReporter::finish() {
  if (!std::exchange(has_finished_, true)) report_all(clock_.now() + Ledger::kPatience);
  return reporting_count_ == 0;
}

void UsageReporter::take_batches(Time now) {
  for (const auto& [provider, rows] : ledger_.take(now)) {
    add_unreported(chains_[provider].unreported, rows);
    has_unreported_ = true;
  }
}

void UsageReporter::report_all(Time now) {
  take_batches(now);
  has_unreported_ = false;
  for (auto& [provider, chain] : chains_) {
    if (chain.is_reporting) continue;
    if (chain.draft && !chain.draft->has_room_for({}, now)) chain.draft.reset();
    if (chain.unreported.empty()) continue;
    chain.is_reporting = true;
    ++reporting_count_;
    report(provider).then([this, &reported = chain](const Result<>&) {
      reported.is_reporting = false;
      --reporting_count_;
    });
  }
}

Task<Result<>> UsageReporter::report(std::string provider) {
  Chain& chain = chains_[provider];
  const auto turn = co_await chain.mutex;
  while (!chain.unreported.empty()) {
    const Ledger::Rows batch = take_batch(chain.unreported);
    auto kept = co_await report_batch(provider, batch);
    if (kept) continue;
    add_unreported(chain.unreported, batch);
    has_unreported_ = true;
    co_return kept;
  }
  co_return Ok{};
}

UsageDraft UsageReporter::next_draft(const Chain& chain, const Ledger::Rows& batch) {
  const Time now = clock_.now();
  UsageDraft draft;
  if (chain.draft && chain.draft->has_room_for(batch, now)) {
    draft = *chain.draft;
  } else {
    draft = {.sequence = chain.last_sequence + 1,
             .previous_sha256 = chain.last_sha256,
             .first_batch = chain.last_batch + 1,
             .from = now};
  }
  draft.has_evidence |= !chain.has_given_collateral;
  draft.last_batch = chain.last_batch + 1;
  draft.to = now;
  for (const auto& [label, tally] : batch) draft.rows[label].add(tally);
  return draft;
}

Task<Result<>> UsageReporter::report_batch(std::string provider, Ledger::Rows batch) {
  Chain& chain = chains_[provider];
  const Bytes label_key = usage_label_key(master_secrets_.back(), provider);
  for (int conflicts = 0; conflicts < kMaxConflicts; ++conflicts) {
    UsageDraft draft = next_draft(chain, batch);
    const bool has_collateral = attester_.has_collateral();
    const Bytes signed_report = draft.sign(provider, label_key, attester_);
    proto::KeepUsage request;
    request.set_provider(provider);
    request.set_sequence(draft.sequence);
    request.set_report(signed_report);
    request.set_last_sequence(chain.last_sequence);
    request.set_last_ending(chain.last_ending);
    auto reply = co_await store_.keep_usage(std::move(request));
    if (!reply) co_return reply.failure();

    const bool is_kept = !reply->has_value();
    if (!is_kept && reply->usage_sequence() < chain.last_sequence) break;
    const Bytes& last = is_kept ? signed_report : reply->value();
    chain.last_sequence = is_kept ? draft.sequence : reply->usage_sequence();
    chain.last_sha256 = crypto::sha256(last);
    chain.last_ending = last.substr(last.size() - std::min(last.size(), kEndingBytes));
    chain.draft.reset();
    if (!is_kept) continue;
    chain.last_batch = draft.last_batch;
    chain.has_given_collateral |= has_collateral;
    chain.draft = std::move(draft);
    co_return Ok{};
  }
  co_return Failure{proto::ERROR_CODE_UNAVAILABLE, "The host would not keep a usage report. Tell its operator."};
}

Task<Result<ManagementReply>> UsageReporter::read(std::string provider, uint64_t after_sequence) {
  ManagementReply page;
  proto::UsageKeys& keys = *page.header.mutable_usage_keys();
  take_batches(clock_.now());
  // Anyone can make a key, and so a provider. Only those who have had calls take up memory.
  if (chains_.contains(provider)) {
    if (auto reported = co_await report(provider); !reported) co_return reported.failure();
    keys.set_last_batch(chains_[provider].last_batch);
  }
  keys.set_is_in_cluster(is_in_cluster_);
  keys.set_node_key(attester_.claims().node_key());
  for (const Bytes& secret : master_secrets_) keys.add_label_keys(usage_label_key(secret, provider));

  proto::GetUsage request;
  request.set_provider(provider);
  request.set_after_sequence(after_sequence);
  auto reply = co_await store_.get_usage(std::move(request));
  if (!reply) co_return reply.failure();
  page.payload = std::move(*reply->mutable_value());
  co_return page;
}

}  // namespace tfaas
