import { attempt, type Random } from "../../support/probe.js";

const READERS = ["text", "json", "arrayBuffer", "bytes", "blob"] as const;

function streamOf(chunks: unknown[]): ReadableStream {
  return ReadableStream.from(chunks);
}

function anyBody(random: Random): BodyInit | null {
  const text = random.bool() ? random.string(12) : JSON.stringify({ text: random.string(8) });
  const bytes = new TextEncoder().encode(text);
  return random.pick([
    () => null,
    () => text,
    () => bytes,
    () => bytes.buffer,
    () => new DataView(random.bytes(9).buffer, 2, 5),
    () => new Blob([bytes], { type: random.pick(["", "Text/HTML; Charset=X"]) }),
    () => new URLSearchParams({ text }),
    () => streamOf(random.split(bytes)),
    () => ({ toString: () => text }) as never,
  ])();
}

async function read(message: Request | Response, reader: (typeof READERS)[number]): Promise<unknown> {
  const result = await message[reader]();
  return result instanceof Blob ? [result.type, await result.bytes()] : result;
}

export async function readingBodies(random: Random) {
  const response = new Response(anyBody(random));
  if (random.bool()) void response.body;
  const first = await attempt(() => read(response, random.pick(READERS)));
  return [first, response.bodyUsed, await attempt(() => response.text()), [...response.headers]];
}

export async function cloningAndWrapping(random: Random) {
  const response = new Response(anyBody(random), { status: 201, headers: { a: "b" } });
  const clone = response.clone();
  const wrapped = new Response(clone.body, clone);
  clone.headers.set("a", "changed");
  const bytes = await wrapped.bytes();
  const seen = [...bytes];
  bytes.fill(0);
  return [seen, clone.bodyUsed, wrapped.status, [...wrapped.headers], [...response.headers], await response.bytes()];
}

export async function movingARequestsBody(random: Random) {
  const first = new Request("https://a.test/", {
    method: "POST",
    body: anyBody(random),
    duplex: "half",
  } as RequestInit);
  const second = new Request(first, random.pick([{}, { method: "PUT" }, { headers: { a: "b" } }, { body: "other" }]));
  return [second.method, [...second.headers], await second.text(), await attempt(() => first.text())];
}

export async function readingIntoOwnBuffers(random: Random) {
  const reader = new Response(random.bytes(random.int(1, 40))).body!.getReader({ mode: "byob" });
  const seen: number[] = [];
  for (let step; !(step = await reader.read(new Uint8Array(random.int(1, 9)))).done;) seen.push(...step.value);
  return seen;
}

export async function badStreams(random: Random) {
  const locked = streamOf([]);
  locked.getReader();
  const broken = new ReadableStream({ pull: (controller) => controller.error(new RangeError()) });
  const stream = random.pick([locked, broken, streamOf(["text"]), streamOf([new ArrayBuffer(1)])]);
  return [await attempt(() => new Response(stream).text())];
}

export function requestOptions(random: Random) {
  const init = {
    method: random.pick([undefined, "get", "post", "Put", "patch", "HEAD", "trace", "a b"]),
    body: random.pick([undefined, undefined, null, "text"]),
    redirect: random.pick([undefined, "manual", "error", "follow", "other"]),
    cache: random.pick([undefined, undefined, "no-store", "only-if-cached"]),
    mode: random.pick([undefined, undefined, "same-origin", "no-cors"]),
    credentials: random.pick([undefined, "include"]),
    referrer: random.pick([undefined, "", "https://B.test"]),
    keepalive: random.pick([undefined, 1]),
  };
  const request = new Request("https://a.test/", init as RequestInit);
  return [...Object.keys(init), "duplex", "integrity"].map((key) => key === "body" || Reflect.get(request, key));
}

/** Mostly near the edge of the URLs that skip the parser. */
export function requestUrls(random: Random) {
  const hosts = ["a.test", "a", "A.test", "a.1", "a.0x1", "xn--a.test", "a..b", "a.", "u@a", "[::1]", "-a"];
  const addresses = ["127.0.0.1", "1.2.3", "1.2.3.4.", "1.2.3.04", "1.2.3.256", "1.2.3.4.5", "1.2.3.4a"];
  const ports = ["", "", ":80", ":443", ":8080", ":080", ":0", ":", ":64999", ":65535", ":65536"];
  const pieces = [..."///aa..?#'\"^|\\ é{`[", "%2e", "%2E", "%", "%41"];
  return random.array(80, () => {
    const origin = `${random.pick(["http", "https"])}://${random.pick([...hosts, ...addresses])}${random.pick(ports)}`;
    return attempt(() => new Request(`${origin}/${random.string(5, pieces)}`).url);
  });
}

export function followingSignals(random: Random) {
  const controller = new AbortController();
  const first = new Request("https://a.test/", { signal: controller.signal });
  const requests = [first, first.clone(), new Request(first), new Request(first, { signal: null })];
  if (random.bool()) requests.forEach((request) => request.signal);
  controller.abort("why");
  return requests.map(({ signal }) => [signal === controller.signal, signal.aborted, signal.reason]);
}

export function responseOptions(random: Random) {
  const status = random.pick([undefined, 101, 200, 204, 301, 304, 308, 599, 600, 65_736, "404", 200.5]) as number;
  const init = { status, statusText: random.pick([undefined, "Fine é", "a\n"]) };
  const makers = [
    () => new Response(null, init),
    () => new Response("", init),
    () => Response.json(random.pick([1, { a: [] }, undefined, 1n]), init),
    () => Response.json(1, { headers: { "Content-Type": "a/b" } }),
    () => Response.redirect(random.pick(["https://A.test", "/relative"]), status),
    () => Response.error(),
  ];
  return makers.map((make) =>
    attempt(() => {
      const { type, ok, status, statusText, url, redirected, headers } = make().clone();
      return [type, ok, status, statusText, url, redirected, [...headers], attempt(() => headers.set("a", "b"))];
    }),
  );
}
