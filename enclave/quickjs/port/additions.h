// QuickJS's API, with what quickjs.patch adds to it.
#pragma once

#include <quickjs.h>

// NOLINTBEGIN(readability-identifier-naming): QuickJS's own style.
extern "C" {
// What a promise's reactions remember from when they were added.
JSValue JS_GetScope(JSContext* context);
void JS_SetScope(JSContext* context, JSValueConst scope);
// For Math.random and the hashes of maps, in contexts that are yet to be made.
void JS_SeedRandom(JSRuntime* runtime, uint64_t seed);
// Has the interrupt handler called at the next jump or call.
void JS_PollSoon(JSContext* context);
// The memory of a buffer or of any view. False for other values. It runs no JavaScript, and throws nothing.
bool JS_GetBytes(JSValueConst value, uint8_t** data, size_t* size_bytes);
}
// NOLINTEND(readability-identifier-naming)
