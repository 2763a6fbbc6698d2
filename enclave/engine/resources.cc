#include "enclave/engine/resources.h"

namespace tfaas::engine {

v8::Local<v8::Value> Resources::hold(std::unique_ptr<ops::Resource> resource) {
  auto held = std::make_unique<Held>(*this, std::move(resource));
  const auto handle = v8::External::New(isolate_, held.get(), v8::kExternalPointerTypeTagDefault);
  held->handle.Reset(isolate_, handle);
  const auto on_collected = [](const v8::WeakCallbackInfo<Held>& info) {
    info.GetParameter()->owner.held_.erase(info.GetParameter());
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
