#include "enclave/engine/resources.h"

namespace tfaas::engine {

v8::MaybeLocal<v8::Value> Resources::hold(std::unique_ptr<ops::Resource> resource) {
  const size_t size_bytes = sizeof(Held) + resource->size_bytes();
  // A handle is tiny, so the heap alone would never think it worth collecting the dead ones.
  if (!budget_.charge(size_bytes)) {
    isolate_->LowMemoryNotification();
    if (!budget_.charge(size_bytes)) return {};
  }
  auto held = std::make_unique<Held>(*this, std::move(resource), size_bytes);
  const auto handle = v8::External::New(isolate_, held.get(), v8::kExternalPointerTypeTagDefault);
  held->handle.Reset(isolate_, handle);
  const auto on_collected = [](const v8::WeakCallbackInfo<Held>& info) {
    Resources& owner = info.GetParameter()->owner;
    owner.budget_.refund(info.GetParameter()->size_bytes);
    owner.held_.erase(info.GetParameter());
  };
  held->handle.SetWeak(held.get(), +on_collected, v8::WeakCallbackType::kParameter);
  const void* key = held.get();
  held_.emplace(key, std::move(held));
  return handle;
}

ops::Resource* Resources::find(v8::Local<v8::Value> handle) const {
  if (!handle->IsExternal()) return nullptr;
  const auto found = held_.find(handle.As<v8::External>()->Value(v8::kExternalPointerTypeTagDefault));
  return found == held_.end() ? nullptr : found->second->resource.get();
}

}  // namespace tfaas::engine
