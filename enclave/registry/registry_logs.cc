#include "enclave/registry/registry.h"

namespace tfaas {

Task<Result<proto::LogPage>> Registry::read_logs(std::string provider, proto::ReadLogs request) {
  const std::string id = provider + "/" + request.name();
  if (!is_function_id(id)) co_return bad_input("A function's name is 1 to 63 lower-case letters, digits and dashes.");
  auto page = co_await logs_.read(id, std::move(request));
  if (!page || !page->series().empty()) co_return page;
  // A log goes with its function, so only one without a log may be missing.
  if (logs_.is_closed()) co_return misdirected();
  auto entry = co_await read_tree<proto::FunctionEntry>([&] { return read_entry(provider, id); });
  if (!entry) co_return entry.failure();
  co_return page;
}

Task<Result<bool>> Registry::is_deployed(std::string id) {
  auto entry = co_await read_tree<std::optional<Bytes>>([&] { return tree_.get(function_key(id)); });
  if (!entry) co_return entry.failure();
  co_return entry->has_value();
}

}  // namespace tfaas
