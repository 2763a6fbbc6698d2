import { attempt, type Random } from "../../support/probe.js";

export async function piping(random: Random) {
  const failAt = random.int(0, 30);
  const written: unknown[] = [];
  const doubling = new TransformStream({
    transform(chunk: number, controller) {
      if (chunk === failAt) throw new RangeError();
      controller.enqueue(chunk * 2);
    },
  });
  const sink = new WritableStream({
    write: (chunk) => void written.push(chunk),
    close: () => void written.push("closed"),
    abort: (reason) => void written.push(reason),
  });
  const source = ReadableStream.from(random.array(20, (index) => index));
  return [await attempt(() => source.pipeThrough(doubling).pipeTo(sink)), written];
}

export async function backPressure(random: Random) {
  let pulls = 0;
  const strategy = new CountQueuingStrategy({ highWaterMark: random.int(0, 5) });
  const reader = new ReadableStream({ pull: (controller) => controller.enqueue(++pulls) }, strategy).getReader();
  const results = await Promise.all(random.array(5, () => reader.read()));
  await new Promise((resolve) => setTimeout(resolve));
  return [results, pulls];
}

export async function teeingAndCancelling(random: Random) {
  let reasons: unknown;
  const items = random.array(8, () => random.int(0, 9));
  const source = new ReadableStream({
    start: (controller) => items.forEach((item) => controller.enqueue(item)),
    cancel: (reason) => void (reasons = reason),
  });
  const [left, right] = source.tee();
  const reader = left.getReader();
  const seen = await Promise.all(items.map(() => reader.read()));
  await Promise.all([reader.cancel("left"), right.cancel("right")]);
  return [seen, reasons, source.locked];
}
