import { join } from "node:path";
import { itMatchesNode } from "../support/differential.js";
import { useHost } from "../support/host.js";

const CHECKS = `
export const config = { memoryMb: 48, cpuMs: 60_000, timeoutMs: 60_000 };
const checks = {
  async flow({ count, size }) {
    const source = new ReadableStream({
      pull: (controller) => (count-- > 0 ? controller.enqueue(new Uint8Array(size)) : controller.close()),
    });
    const request = new Request(new Request("https://a.test/", { method: "POST", body: source }));
    let total = 0;
    for await (const chunk of request.body) total += chunk.length;
    return total;
  },
  async form({ body }) {
    const form = await new Response(body, { headers: { "content-type": "multipart/form-data; boundary=b" } }).formData();
    return [...form].map(([name, value]) => [name, value.name ?? value]);
  },
  async polluted() {
    Object.prototype.added = 1;
    try {
      return (await new Response("a=b", { headers: [["content-type", "application/x-www-form-urlencoded"]] }).formData()).get("a");
    } finally {
      delete Object.prototype.added;
    }
  },
  async reusedChunk() {
    const chunk = new Uint8Array([1, 2]);
    const request = new Request(new Request("https://a.test/", { method: "POST", body: ReadableStream.from([chunk, chunk]) }));
    return [(await Array.fromAsync(request.body)).flatMap((read) => [...read]), chunk.length];
  },
};
export default (input) => checks[input.check](input);`;

const host = useHost({ "checks.js": CHECKS });
const probes = ["headers", "messages", "forms", "web-streams"].map((name) => join(__dirname, "probes", `${name}.ts`));

describe("streams, blobs, forms and HTTP messages", () => {
  itMatchesNode(host, { source: probes.map((file) => `export * from ${JSON.stringify(file)};`).join(""), rounds: 100 });
});

// First, while nothing is loaded.
it("loads its modules after a function has added to Object.prototype", async () => {
  expect(await host.client.call("checks", { check: "polluted" })).toBe("b");
});

it.each([
  [16_384, 65_536],
  [250_000, 256],
])("passes %d chunks of %d bytes through a body, in a function with 48 MB", async (count, size) => {
  expect(await host.client.call("checks", { check: "flow", count, size })).toBe(count * size);
});

it("does not detach the chunks of a function's own stream", async () => {
  expect(await host.client.call("checks", { check: "reusedChunk" })).toEqual([[1, 2, 1, 2], 2]);
});

it("reads multipart bodies as clients other than browsers write them", async () => {
  const parts = [
    "content-disposition:form-data;name=bare\r\n\r\nvalue",
    'Content-Type: a/b\r\nContent-Disposition: form-data; filename="a\\" b.txt"; name="quoted"\r\n\r\n',
    "Content-Disposition: form-data; name=extended; filename=x; filename*=utf-8''%C3%A9.txt\r\n\r\n",
    'Content-Disposition: form-data; name="empty"\r\n',
  ];
  const body = `preamble${parts.map((part) => `\r\n--b \r\n${part}`).join("")}\r\n--b--\r\nepilogue`;
  expect(await host.client.call("checks", { check: "form", body })).toEqual([
    ["bare", "value"],
    ["quoted", 'a" b.txt'],
    ["extended", "é.txt"],
    ["empty", ""],
  ]);
});
