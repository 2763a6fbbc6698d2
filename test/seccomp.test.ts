import { readdirSync, readFileSync } from "node:fs";
import { useHost } from "./support/host.js";

// These are what glibc, ICU and V8 set up only on first use, by when the enclave can open no file.
const LATE = `export default async () => {
  const add = "0061736d0100000001070160027f7f017f030201000707010361646400000a09010700200020016a0b";
  const { instance } = await WebAssembly.instantiate(Uint8Array.from(add.match(/../g), (byte) => parseInt(byte, 16)));
  const { publicKey } = await crypto.subtle.generateKey({ name: "ECDSA", namedCurve: "P-256" }, true, ["sign"]);
  return [
    instance.exports.add(2, 3),
    new Date(0).toLocaleString("de-DE", { timeZone: "Asia/Tokyo" }),
    new Date(0).getTimezoneOffset(),
    publicKey.type,
  ];
};`;

// Under Gramine the only filter is its own, which would pass for this one.
const host = useHost({ "late.js": LATE }, { mode: "emulated" });

it("serves WebAssembly, time zones and keys with every thread under a seccomp filter", async () => {
  expect(await host.client.call("late")).toEqual([5, "1.1.1970, 09:00:00", 0, "public"]);

  const field = (status, name) => new RegExp(`^${name}:\\s*(\\d+)`, "m").exec(readFileSync(status, "utf8"))?.[1];
  const inherited = field("/proc/self/status", "Seccomp_filters");
  const tasks = `/proc/${host.status.pids.enclave}/task`;
  const threads = readdirSync(tasks).map((id) => `${tasks}/${id}/status`);
  expect(threads.length).toBeGreaterThan(1);
  for (const status of threads) {
    expect([field(status, "Seccomp"), field(status, "NoNewPrivs")]).toEqual(["2", "1"]);
    // A container has a filter of its own. Linux counts them from 5.9 on.
    if (inherited) expect(Number(field(status, "Seccomp_filters"))).toBe(Number(inherited) + 1);
  }
});
