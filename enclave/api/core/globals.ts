/** Each module's exports that are also globals, on both engines. It is loaded when one of them is first read. */
const commonGlobals: Record<string, string[]> = {
  "node/process/index": ["process"],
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
  "web/encoding/decoder": ["TextDecoder"],
  "web/encoding/encoder": ["TextEncoder"],
  "web/performance/entries": ["PerformanceEntry", "PerformanceMark", "PerformanceMeasure"],
  "web/performance/performance": ["Performance", "performance"],
  "web/quota-exceeded-error": ["QuotaExceededError"],
};

export function installGlobals(further: Record<string, string[]>): void {
  Object.assign(globalThis, { global: globalThis, self: globalThis });
  for (const [module, names] of Object.entries({ ...commonGlobals, ...further })) {
    for (const name of names) defineLazily(name, module);
  }
}

export function defineLazily(name: string, module: string, owner: object = globalThis): void {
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
