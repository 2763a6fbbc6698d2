#include "host/redis/index.h"

#include <memory>
#include <utility>

#include "host/hex.h"

namespace tfaas::host::redis {
namespace {

// A step goes between these two. A move that is not renewed for 15 s lapses. It may have finished on a primary that has
// since failed, so its generation is kept as an old one is, for any node that serves from it to resume the move.
constexpr std::string_view kBeforeStep = R"(
local index, generation = KEYS[1], ARGV[1]
local function get(name) return redis.call('HGET', index, name) or '' end
local function set(...) redis.call('HSET', index, ...) end
local function unset(...) redis.call('HDEL', index, ...) end
local function number(name) return tonumber(get(name)) or 0 end
if get('format') ~= '' and get('format') ~= '1' then return 0 end
local now = tonumber(redis.call('TIME')[1])
local move_lapses, use_lapses = now + 15, now + 60
if get('mover') ~= '' and now > number('until') then
  local lapsed = get('mover')
  unset('mover', 'until')
  if not lapsed:find('^backup%-') then set('lapsed', lapsed, 'old:' .. lapsed, use_lapses) end
end
local current, mover = get('current'), get('mover')
)";
constexpr std::string_view kAfterStep = R"(
local removable = {}
for _, name in ipairs(redis.call('HKEYS', index)) do
  local old = name:match('^old:(.+)')
  if old and old ~= get('mover') and old ~= get('current') and now > number(name) then table.insert(removable, old) end
end
return {get('current'), get('realm'), get('epoch'), get('mover'), removable,
  now <= number('old:' .. generation) and 1 or 0}
)";

constexpr std::string_view kCreate =
    "if current == '' and mover == '' then set('format', 1, 'current', generation) end";

constexpr std::string_view kRenew = R"(
if generation == mover then
  set('until', move_lapses)
elseif generation == current then
  if get('realm') == '' and ARGV[2] ~= '' then set('realm', ARGV[2], 'epoch', ARGV[3]) end
elseif now <= number('old:' .. generation) then
  set('old:' .. generation, use_lapses)
  if ARGV[4] == 'serves' and mover == '' and generation == get('lapsed') then
    set('mover', generation, 'until', move_lapses)
    unset('lapsed')
  end
end)";

constexpr std::string_view kAdmit =
    "if generation == (mover == '' and current or mover) then redis.call('SADD', KEYS[2], ARGV[2]) end";

constexpr std::string_view kBeginMove = R"(
local is_ours = get('realm') == '' or (get('realm') == ARGV[2] and number('epoch') <= tonumber(ARGV[3]))
if mover == '' and is_ours and (ARGV[4] == '' or ARGV[4] == current) then
  set('format', 1, 'mover', generation, 'until', move_lapses, 'old:' .. generation, 0)
end)";

constexpr std::string_view kFinishMove = R"(
if generation == mover then
  set('current', generation, 'realm', ARGV[2], 'epoch', ARGV[3])
  if current ~= '' then set('old:' .. current, use_lapses) end
  unset('mover', 'until', 'lapsed', 'old:' .. generation)
end)";

constexpr std::string_view kAbandonMove = "if generation == mover then unset('mover', 'until') end";
constexpr std::string_view kKeepCopy =
    "if generation == mover then set('old:' .. generation, use_lapses) unset('mover', 'until') end";
constexpr std::string_view kForget = "redis.call('UNLINK', KEYS[2]) unset('old:' .. generation)";

Index::View view_of(const Reply& reply, const std::string& failure) {
  if (!failure.empty()) return {.failure = failure};
  if (reply.size() == 0) return {.failure = "it was written by a newer tfaas"};
  Index::View view{.current = std::string(reply[0].text()),
                   .owner = {std::string(reply[1].text()), static_cast<uint32_t>(reply[2].integer())},
                   .mover = std::string(reply[3].text()),
                   .is_kept = reply[5].integer() == 1};
  for (size_t i = 0; i < reply[4].size(); ++i) view.removable.emplace_back(reply[4][i].text());
  return view;
}

}  // namespace

std::string Index::name_of(std::string_view partition) { return partition.empty() ? "main" : to_hex(partition); }

std::string Index::key_of(const std::string& generation, const std::string& partition) const {
  return client_.options().prefix() + ":" + generation + ":{" + partition + "}";
}

void Index::run(std::string_view script, const std::string& generation,
                std::initializer_list<std::string_view> arguments, Callback callback) {
  const std::string source = std::string(kBeforeStep).append(script).append(kAfterStep);
  const std::string index = client_.options().prefix() + ":{index}";
  const std::string partitions = key_of(generation, "index");
  // While a slot moves, a cluster refuses a command that names a missing key beside another.
  const bool needs_partitions = script.find("KEYS[2]") != std::string_view::npos;
  std::vector<std::string_view> words{"EVAL", source, needs_partitions ? "2" : "1", index};
  if (needs_partitions) words.emplace_back(partitions);
  words.emplace_back(generation);
  words.insert(words.end(), arguments);
  client_.send({slot_of(index), encode(words)},
               [callback = std::move(callback)](const Reply& reply, const std::string& failure) {
                 callback(view_of(reply, failure));
               });
}

void Index::read(Callback callback) { run("", "", {}, std::move(callback)); }

void Index::create(const std::string& generation, Callback callback) {
  run(kCreate, generation, {}, std::move(callback));
}

void Index::renew(const std::string& generation, const Owner& owner, Callback callback) {
  run(kRenew, generation, {owner.realm, std::to_string(owner.epoch)}, std::move(callback));
}

void Index::serve(const std::string& generation, const Owner& owner, Callback callback) {
  run(kRenew, generation, {owner.realm, std::to_string(owner.epoch), "serves"}, std::move(callback));
}

void Index::admit(const std::string& generation, const std::string& partition, Callback callback) {
  run(kAdmit, generation, {partition}, std::move(callback));
}

void Index::begin_move(const std::string& generation, const Owner& owner, const std::string& source,
                       Callback callback) {
  run(kBeginMove, generation, {owner.realm, std::to_string(owner.epoch), source}, std::move(callback));
}

void Index::finish_move(const std::string& generation, const Owner& owner, Callback callback) {
  run(kFinishMove, generation, {owner.realm, std::to_string(owner.epoch)}, std::move(callback));
}

void Index::abandon_move(const std::string& generation, Callback callback) {
  run(kAbandonMove, generation, {}, std::move(callback));
}

void Index::keep_copy(const std::string& generation, Callback callback) {
  run(kKeepCopy, generation, {}, std::move(callback));
}

void Index::list(const std::string& generation, std::function<void(Partitions, const std::string&)> callback) {
  const std::string key = key_of(generation, "index");
  client_.send({slot_of(key), encode({"SMEMBERS", key})},
               [callback = std::move(callback)](const Reply& reply, const std::string& failure) {
                 Partitions partitions;
                 for (size_t i = 0; i < reply.size(); ++i) partitions.emplace_back(reply[i].text());
                 callback(std::move(partitions), failure);
               });
}

void Index::freeze(const std::string& generation, const std::string& mover, const Store::Done& done) {
  for_each_partition(
      generation,
      [mover](const std::string& key, const std::string&) { return encode({"HSET", key, kFrozenField, mover}); }, done);
}

// The list goes first, so that remove() finds whatever an interrupted copy has left.
void Index::copy(const std::string& generation, const std::string& target, const Store::Done& done) {
  const CommandFor command = [this, target](const std::string& key, const std::string& partition) {
    return encode({"COPY", key, key_of(target, partition), "REPLACE"});
  };
  const std::string list = key_of(generation, "index");
  client_.send({slot_of(list), command(list, "index")},
               [this, generation, command, done](const Reply&, const std::string& failure) {
                 failure.empty() ? for_each_partition(generation, command, done) : done(failure);
               });
}

void Index::remove(const std::string& generation, const Store::Done& done) {
  for_each_partition(
      generation, [](const std::string& key, const std::string&) { return encode({"UNLINK", key}); },
      [this, generation, done](const std::string& failure) {
        if (!failure.empty()) return done(failure);
        run(kForget, generation, {}, [done](const View& view) { done(view.failure); });
      });
}

void Index::for_each_partition(const std::string& generation, CommandFor command, const Store::Done& done) {
  list(generation, [this, generation, command = std::move(command), done](const Partitions& partitions,
                                                                          const std::string& unlisted) {
    if (partitions.empty()) return done(unlisted);
    struct Progress {
      size_t left;
      std::string failure;
    };
    const auto progress = std::make_shared<Progress>(Progress{partitions.size()});
    for (const std::string& partition : partitions) {
      const std::string key = key_of(generation, partition);
      client_.send({slot_of(key), command(key, partition)}, [progress, done](const Reply&, const std::string& failure) {
        if (!failure.empty()) progress->failure = failure;
        if (--progress->left == 0) done(progress->failure);
      });
    }
  });
}

}  // namespace tfaas::host::redis
