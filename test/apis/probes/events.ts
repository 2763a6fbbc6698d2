import { attempt, type Random } from "../../support/probe.js";

export function dispatching(random: Random) {
  const [target, controller] = [new EventTarget(), new AbortController()];
  const log: unknown[] = [];
  const listeners = [0, 1, 2, 3].map((id) => (event: Event) => {
    log.push([id, event.type, event.target === target]);
    if (id === 1) event.preventDefault();
    if (id === 2) event.stopImmediatePropagation();
    if (id === 3) target.removeEventListener(event.type, listeners[0]);
  });
  for (let step = 0; step < 30; step++) {
    const [type, listener] = [random.pick("ab"), random.pick(listeners)];
    const event = new CustomEvent(type, { cancelable: random.bool(), detail: step });
    if (random.bool()) target.addEventListener(type, listener, { once: random.bool(), signal: controller.signal });
    else if (random.bool(0.2)) target.removeEventListener(type, listener);
    else log.push([target.dispatchEvent(event), event.defaultPrevented, event.detail, event.currentTarget]);
  }
  controller.abort();
  target.dispatchEvent(new Event("a"));
  return log;
}

export function aborting(random: Random) {
  const controllers = [0, 1, 2].map(() => new AbortController());
  const signals = controllers.map(({ signal }) => signal);
  for (let step = 0; step < 4; step++) signals.push(AbortSignal.any(random.array(3, () => random.pick(signals))));
  const order: number[] = [];
  signals.forEach((signal, index) => (signal.onabort = () => order.push(index)));
  random.array(3, (reason) => random.pick(controllers).abort(random.bool() ? reason : undefined));
  return [order, signals.map((signal) => [signal.aborted, signal.reason, attempt(() => signal.throwIfAborted())])];
}

export function names() {
  const instances = [
    new URL("x:"),
    new URLSearchParams(),
    new URLSearchParams().keys(),
    AbortSignal.abort(),
    new DOMException(),
  ];
  return [instances.map((instance) => Object.prototype.toString.call(instance)), URL.name, AbortSignal.name];
}

export function exceptions(random: Random) {
  const error = new DOMException(
    random.string(4),
    random.pick(["AbortError", "SyntaxError", "DataCloneError", "Other"]),
  );
  return [
    error.name,
    error.message,
    error.code,
    `${error}`,
    error instanceof Error,
    error.stack?.startsWith(error.name),
  ];
}

function cloneable(random: Random, depth: number): unknown {
  const children = () => random.array(depth, () => cloneable(random, depth - 1));
  return random.pick([
    () => random.pick([-0, NaN, 1n, undefined, null, /a/giu, new Date(5), new RangeError("r"), random.string(4)]),
    () => random.pick([random.bytes(4), new Float64Array([random.next()]), random.bytes(3).buffer]),
    () =>
      random.bool(0.8)
        ? new (class Own {
            kept = 1;
          })()
        : random.pick([Symbol(), () => 1, new WeakMap(), new URL("x:")]),
    () => children(),
    () => ({ ...children() }),
    () => new Map(children().entries()),
    () => new Set(children()),
  ])();
}

export function cloning(random: Random) {
  const value = { tree: cloneable(random, 4), error: new DOMException("m", "AbortError") };
  const copy = structuredClone({ value, again: value });
  return [
    copy,
    copy.value === copy.again,
    copy.value === value,
    copy.value.error instanceof DOMException,
    copy.value.error.code,
  ];
}

export function transferring(random: Random) {
  const { buffer } = random.bytes(16);
  const view = new Uint16Array(buffer, 2 * random.int(0, 3), 2);
  const transfer = random.array(2, () => random.pick([buffer, buffer, new ArrayBuffer(1), view]));
  return [attempt(() => structuredClone({ view, buffer }, { transfer })), buffer.detached];
}

export async function messages(random: Random) {
  const [outer, inner] = [new MessageChannel(), new MessageChannel()];
  const received: unknown[] = [];
  for (const message of [...random.array(4, () => random.string(3)), null]) inner.port1.postMessage({ message });
  outer.port1.postMessage({ port: inner.port2 }, [inner.port2]);
  const { data, ports } = await new Promise<MessageEvent>((resolve) => (outer.port2.onmessage = resolve));
  await new Promise((resolve) => {
    data.port.onmessage = (event: MessageEvent) =>
      event.data.message === null ? resolve(0) : received.push(event.data);
  });
  for (const { port1 } of [outer, inner]) port1.close();
  return [received, ports[0] === data.port, data.port === inner.port2];
}

export function userTiming(random: Random) {
  performance.clearMarks();
  performance.clearMeasures();
  random.array(5, (detail) => performance.mark(random.pick("ab"), { startTime: random.int(0, 99), detail }));
  const measure = attempt(() => performance.measure("m", { start: random.pick("ab"), duration: 5 }).toJSON());
  return [measure, performance.getEntriesByType("mark").map((mark) => mark.toJSON())];
}

export async function cloningInterfaces(random: Random) {
  const blob = new Blob([random.bytes(5)], { type: "a/b" });
  const key = await crypto.subtle.importKey("raw", random.bytes(16), { name: "HMAC", hash: "SHA-256" }, false, [
    "sign",
  ]);
  const copy = structuredClone({ blob, key, file: new File([blob], random.string(3, "ab"), { lastModified: 7 }) });
  const signature = await crypto.subtle.sign("HMAC", copy.key, await copy.file.bytes());
  return [copy.blob === blob, copy.blob.type, copy.file.name, copy.file.lastModified, copy.key.extractable, signature];
}

export async function streamingWebAssembly(random: Random) {
  const headers = { "content-type": random.pick(["application/wasm", "application/wasm", "text/plain"]) };
  const bytes = Uint8Array.fromHex(random.pick(["0061736d01000000", "0061736d01000000", "00"]));
  const reply = async () => new Response(bytes, { headers, status: random.pick([200, 200, 404]) });
  const module = await WebAssembly.compileStreaming(reply());
  return [module instanceof WebAssembly.Module, Object.keys(await WebAssembly.instantiateStreaming(reply())).sort()];
}
