// What an operator sees of a host, and what callers who hoard sockets can do to it.
import { once } from "node:events";
import { appendFileSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { connect as connectTcp, type Socket } from "node:net";
import { join } from "node:path";
import { ANY_PORT, ECHO, TestHost, useHost } from "./support/host.js";
import { setLimit } from "./support/processes.js";
import { COMMAND } from "./support/sandbox.js";
import { until } from "./support/until.js";

const sockets: Socket[] = [];
const closeSockets = () => sockets.splice(0).forEach((socket) => socket.destroy());
afterEach(closeSockets);

function open(address: string | undefined, allowHalfOpen = false): Socket {
  const socket = connectTcp({ host: "127.0.0.1", port: Number(address?.split(":")[1]), allowHalfOpen });
  sockets.push(socket);
  return socket.on("error", () => undefined);
}

describe("a host with --metrics", () => {
  const host = useHost({ "echo.ts": ECHO }, { metrics: ANY_PORT, memoryMb: 300 });
  const get = (path: string, init?: RequestInit) => fetch(`http://${host.status.metrics}${path}`, init);
  const exchange = async (request: string) => (await open(host.status.metrics).end(request).toArray()).join("");
  const logPath = () => join(host.sandbox.dataDir, "host.log");
  const logged = () =>
    readFileSync(logPath(), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));

  it("reports the port, and answers health checks there", async () => {
    const { value } = await host.sandbox.json(["host", "status"]);
    expect(value.metrics).toMatch(/^127\.0\.0\.1:[1-9]\d*$/);
    const replies = [get("/healthz"), get("/readyz?verbose"), get("/"), get("/metrics", { method: "POST" })];
    expect((await Promise.all(replies)).map(({ status }) => status)).toEqual([200, 200, 404, 405]);
    expect(await exchange("HEAD /healthz HTTP/1.0\r\n\r\n")).toMatch(/^HTTP\/1\.1 200 .*\r\n\r\n$/s);
    expect(await exchange("\x16\x03\x01")).toMatch(/^HTTP\/1\.1 400 /);
    expect(await exchange(`GET /${"a".repeat(10_000)}`)).toMatch(/^HTTP\/1\.1 431 /);
  });

  it("gives its own figures and the enclave's, in Prometheus's format", async () => {
    const before = await host.metrics();
    await host.client.call("echo", "x".repeat(10_000));
    const after = await host.metrics();
    const rise = (name: string) => after[name] - before[name];
    expect(rise("tfaas_host_received_bytes_total")).toBeGreaterThan(10_000);
    expect(rise("tfaas_host_sent_bytes_total")).toBeGreaterThan(10_000);
    expect(after).toMatchObject({ tfaas_host_ready: 1, tfaas_host_enclave_answers: 1, tfaas_host_connections: 1 });
    expect(rise("tfaas_enclave_calls_total")).toBe(1);
    expect(after["tfaas_enclave_memory_budget_bytes"]).toBe(300 * 2 ** 20);
    expect(await exchange("GET /metrics HTTP/1.1\r\n\r\n")).toMatch(
      /version=0\.0\.4.*?\r\n\r\n(# HELP (\w+) [^\n]+\n# TYPE \2 (counter|gauge)\n\2 \d+\n)+$/s,
    );
  });

  it("answers a scrape while the enclave is stuck", async () => {
    const { enclave } = host.status.pids;
    process.kill(enclave, "SIGSTOP");
    const metrics = await host.metrics().finally(() => process.kill(enclave, "SIGCONT"));
    expect(metrics).toMatchObject({ tfaas_host_enclave_answers: 0 });
    expect(metrics).not.toHaveProperty("tfaas_enclave_calls_total");
    await until(async () => (await host.metrics())["tfaas_host_enclave_answers"] === 1);
  });

  it("reaps idle probes, and callers that close one half or leave theirs open", async () => {
    const descriptors = () => readdirSync(`/proc/${host.status.pids.host}/fd`).length;
    const before = descriptors();
    const probes = Array.from({ length: 100 }, () => open(host.status.metrics).resume());
    await Promise.all(probes.map((socket) => once(socket, "connect")));
    expect((await get("/healthz")).status).toBe(200);
    expect(descriptors()).toBeLessThanOrEqual(before + 33);

    open(host.status.address, true).resume().end();
    const refused = open(host.status.address, true).resume();
    refused.write("This is not TLS.\r\n");
    await once(refused, "end");
    await until(() => probes.every((socket) => socket.closed));
    await until(async () => (await host.metrics())["tfaas_host_connections"] === 1);
  });

  it("outlives running out of descriptors", async () => {
    const { pids, address } = host.status;
    setLimit(pids.host, "nofile", readdirSync(`/proc/${pids.host}/fd`).length + 5);
    const flood = Array.from({ length: 50 }, () => open(address).resume());
    await until(() => flood.some((socket) => socket.closed));
    closeSockets();
    setLimit(pids.host, "nofile", 1024);
    expect(await (await host.connect()).call("echo", "after")).toBe("after");
    expect(host.status.pids).toEqual(pids);
  });

  it("logs JSON lines, with the enclave's stderr as text in them", async () => {
    const { enclave } = host.status.pids;
    writeFileSync(`/proc/${enclave}/fd/2`, Buffer.from('"}\x1b[2J\xff\n{"level":"forged"}\n', "latin1"));
    await until(() => readFileSync(logPath(), "utf8").includes("forged"));
    expect(logged()[0]).toMatchObject({ level: "info", memoryMb: 300, time: expect.stringMatching(/^20.*Z$/) });
    expect(logged().slice(-2)).toMatchObject([
      { level: "warn", enclave, message: 'the enclave wrote: "}\\x1b[2J\\xff' },
      { level: "warn", enclave, message: 'the enclave wrote: {"level":"forged"}' },
    ]);
  });

  it("starts a new log when the old one is full", async () => {
    const fullBytes = 4 * 2 ** 20;
    appendFileSync(logPath(), Buffer.alloc(fullBytes, "\n"));
    await host.stop();
    expect(statSync(`${logPath()}.1`).size).toBeGreaterThan(fullBytes);
    expect(logged().at(-1)).toMatchObject({ message: "stopped" });
    expect(statSync(logPath()).size).toBeLessThan(1_000);
  });
});

describe("a host that may open few files", () => {
  const host = new TestHost();
  beforeAll(() => host.setUp());
  afterAll(() => host.tearDown());

  it("raises its limit, and keeps enough back from a flood of callers to start an enclave", async () => {
    await host.deploy({ "echo.ts": ECHO });
    await host.stop();
    const start = [process.execPath, COMMAND, "host", "start", "--metrics", "127.0.0.1:0"];
    expect(await host.sandbox.run("prlimit", ["--nofile=64:160", ...start])).toMatchObject({ status: 0 });
    for (let index = 0; index < 300; index++) open(host.status.address).resume();
    await until(async () => (await host.metrics())["tfaas_host_connections"] === 60);
    await host.replaceEnclave();
    expect(await host.metrics()).toMatchObject({
      tfaas_host_connections_limit: 60,
      tfaas_host_enclave_starts_total: 2,
    });
    closeSockets();
    expect(await host.client.call("echo", "after")).toBe("after");
  });
});
