import { AsyncLocalStorage, AsyncResource } from "node:async_hooks";
import { tracingChannel } from "node:diagnostics_channel";
import EventEmitter, { on, once } from "node:events";
import { createInterface } from "node:readline";
import { Duplex, duplexPair, PassThrough, Readable, Transform, Writable } from "node:stream";
import { json, text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import timers from "node:timers/promises";
import type { Random } from "../../support/probe.js";
import { coded } from "./coded.js";

export function emits(random: Random) {
  const log: unknown[] = [];
  // As older packages inherit.
  const emitter = Object.create(EventEmitter.prototype);
  if (random.bool()) EventEmitter.call(emitter);
  const listeners = [0, 1, 2].map((id) => (first: unknown) => void log.push([id, first]));
  const methods = [
    "on",
    "on",
    "once",
    "prependListener",
    "prependOnceListener",
    "off",
    "removeAllListeners",
    "emit",
    "emit",
  ];
  for (let step = 0; step < 25; step++) {
    const [method, name] = [random.pick(methods), random.pick(["a", "a", "error", "newListener", "removeListener"])];
    const result = coded(() => emitter[method](name, method === "emit" ? step : random.pick(listeners)));
    log.push(
      result === emitter || result,
      emitter.listeners(name).map((each) => listeners.indexOf(each)),
      emitter.eventNames(),
    );
  }
  return log;
}

export async function awaitsEvents(random: Random) {
  const [emitter, controller, seen] = [new EventEmitter(), new AbortController(), [] as unknown[]];
  const first = coded(() => once(emitter, "a", { signal: controller.signal }));
  const all = on(emitter, "a", { signal: controller.signal, close: ["end"] });
  random.array(3, (index) => emitter.emit("a", index, "b"));
  random.pick([
    () => controller.abort(),
    () => emitter.emit("error", new RangeError()),
    () => [emitter.emit("a"), emitter.emit("end")],
  ])();
  const end = await coded(async () => {
    for await (const args of all) seen.push(args);
  });
  return [await first, seen, end, emitter.eventNames()];
}

export async function pipes(random: Random) {
  const chunks = random.split(Buffer.from(random.string(30).toWellFormed()));
  const failAt = random.int(0, 30);
  let transformed = 0;
  const hex = new Transform({
    transform: (chunk, _, done) => done(failAt === transformed++ ? new RangeError() : null, chunk.toString("hex")),
  });
  const sink = new Writable({ highWaterMark: 1, write: (_chunk, _, done) => setImmediate(done) });
  return [
    await coded(() => pipeline(Readable.from(chunks), hex, sink)),
    sink.destroyed,
    await text(Readable.from(chunks)),
  ];
}

export async function crossesToTheWebAndBack(random: Random) {
  const source = JSON.stringify(random.array(9, () => random.string(9)));
  const chunks = () => Readable.from(random.split(Buffer.from(source)), { objectMode: false });
  const [near, far] = duplexPair();
  const received = text(far);
  await Readable.toWeb(chunks()).pipeTo(
    Writable.toWeb(new PassThrough().on("data", (chunk) => near.write(chunk)).on("end", () => near.end())),
  );
  const broken = new ReadableStream({ pull: (controller) => controller.error(new RangeError()) });
  const cancelled = chunks();
  await Readable.toWeb(cancelled).cancel(new Error());
  return [
    await received,
    await json(chunks().pipe(Duplex.fromWeb(new TransformStream()))),
    await coded(() => text(Readable.fromWeb(broken))),
    cancelled.destroyed,
  ];
}

export async function readsLines(random: Random) {
  const input = Readable.from(random.split(Buffer.from(random.string(20, ["a", "é", "\n", "\r\n"])), 3));
  return Array.fromAsync(createInterface({ input, crlfDelay: Infinity }));
}

export async function runsTicksInOrderBeforeTimers(random: Random) {
  const order: string[] = [];
  const schedule = (name: string) => {
    order.push(name);
    if (name.length < 4) random.array(3, (index) => process.nextTick(schedule, name + index));
  };
  const immediate = timers.setImmediate().then(() => order.push("immediate"));
  process.nextTick(schedule, "a");
  await immediate;
  return order;
}

export async function carriesContext(random: Random) {
  const [storage, other] = [new AsyncLocalStorage(), new AsyncLocalStorage()];
  const read = () => [storage.getStore(), other.getStore()];
  const defer = () => random.pick([process.nextTick, queueMicrotask, setImmediate]);
  const bound = storage.run("bound", () => AsyncResource.bind(read));
  const task = (id: number, later = defer()) =>
    storage.run(id, async () => {
      const deferred = await new Promise((resolve) => other.run(-id, () => later(() => resolve(read()))));
      return [deferred, read(), bound(), storage.exit(read)];
    });
  return [await Promise.all([task(1), task(2)]), read()];
}

export async function waits(random: Random) {
  const controller = new AbortController();
  const aborted = coded(() => timers.setTimeout(1000, "never", { signal: controller.signal }));
  controller.abort();
  const ticks = [];
  for await (const tick of timers.setInterval(1, random.int(0, 9))) if (ticks.push(tick) === 2) break;
  return [await aborted, ticks];
}

export async function traces(random: Random) {
  const [channel, log] = [tracingChannel(`probe-${random.next()}`), [] as unknown[]];
  const stages = ["start", "end", "asyncStart", "asyncEnd", "error"];
  channel.subscribe(Object.fromEntries(stages.map((stage) => [stage, (context) => log.push([stage, { ...context }])])));
  const action = random.pick([() => 1, () => JSON.parse("")]);
  log.push(coded(() => channel.traceSync(action)));
  log.push(await coded(() => channel.tracePromise(async () => action())));
  channel.traceCallback(
    (callback) => callback(null, 2),
    -1,
    {},
    null,
    () => log.push("called"),
  );
  return log;
}
