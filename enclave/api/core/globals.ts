import { timerGlobals } from "./timers.js";

/** Each module's exports that are also globals. It is loaded when one of them is first read. */
const lazyGlobals: Record<string, string[]> = {
  "node/buffer/buffer": ["Buffer"],
  "node/process/index": ["process"],
  "web/blob": ["Blob", "File"],
  "web/console/global": ["console"],
  "web/crypto/crypto": ["crypto", "Crypto"],
  "web/crypto/crypto-key": ["CryptoKey"],
  "web/crypto/subtle": ["SubtleCrypto"],
  "web/dom-exception": ["DOMException"],
  "web/events/abort": ["AbortController", "AbortSignal"],
  "web/events/event": ["Event"],
  "web/events/event-target": ["EventTarget"],
  "web/events/custom-event": ["CustomEvent"],
  "web/events/error-event": ["ErrorEvent"],
  "web/events/promise-rejection-event": ["PromiseRejectionEvent"],
  "web/events/global": [
    "addEventListener",
    "removeEventListener",
    "dispatchEvent",
    "onerror",
    "onunhandledrejection",
    "onrejectionhandled",
  ],
  "web/report-error": ["reportError"],
  "web/base64": ["atob", "btoa"],
  "web/compression": ["CompressionStream", "DecompressionStream"],
  "web/encoding/decoder": ["TextDecoder"],
  "web/encoding/encoder": ["TextEncoder"],
  "web/encoding/streams": ["TextDecoderStream", "TextEncoderStream"],
  "web/messaging/message-channel": ["MessageChannel", "MessagePort"],
  "web/messaging/message-event": ["MessageEvent"],
  "web/navigator": ["Navigator", "navigator"],
  "web/performance/entries": ["PerformanceEntry", "PerformanceMark", "PerformanceMeasure"],
  "web/performance/performance": ["Performance", "performance"],
  "web/structured-clone": ["structuredClone"],
  "web/url/pattern": ["URLPattern"],
  "web/url/search-params": ["URLSearchParams"],
  "web/url/url": ["URL"],
  "web/form-data": ["FormData"],
  "web/http/fetch": ["fetch"],
  "web/http/headers": ["Headers"],
  "web/http/request": ["Request"],
  "web/http/response": ["Response"],
  "web/quota-exceeded-error": ["QuotaExceededError"],
  "web/streams": [
    ...["ReadableStream", "ReadableStreamDefaultReader", "ReadableStreamDefaultController"],
    ...["ReadableStreamBYOBReader", "ReadableStreamBYOBRequest", "ReadableByteStreamController"],
    ...["WritableStream", "WritableStreamDefaultWriter", "WritableStreamDefaultController"],
    ...["TransformStream", "TransformStreamDefaultController", "ByteLengthQueuingStrategy", "CountQueuingStrategy"],
  ],
};

export function installGlobals(): void {
  Object.assign(globalThis, timerGlobals, { global: globalThis, self: globalThis });
  for (const [module, names] of Object.entries(lazyGlobals)) {
    for (const name of names) defineLazily(name, module);
  }
  // It would wait on a list that all isolates share, and on a timer that no scheduler sees.
  Reflect.deleteProperty(Atomics, "waitAsync");
}

/** V8 leaves WebAssembly out of a snapshot, so this waits until an isolate has started. */
export function completeWebAssembly(): void {
  const namespace = Reflect.get(globalThis, "WebAssembly") as object;
  for (const name of ["compileStreaming", "instantiateStreaming"]) defineLazily(name, "web/wasm-streaming", namespace);
}

function defineLazily(name: string, module: string, owner: object = globalThis): void {
  const set = (value: unknown) => {
    Reflect.defineProperty(owner, name, { value, writable: true, configurable: true });
  };
  const get = () => {
    const value = (natives.load(module) as Record<string, unknown>)[name];
    set(value);
    return value;
  };
  Object.defineProperty(owner, name, { get, set, configurable: true });
}
