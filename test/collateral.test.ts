// An emulated enclave makes its own collateral, anew in each run. So that of an earlier run stands in for Intel's.
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { create, toBinary } from "@bufbuild/protobuf";
import { CollateralSchema } from "../generated/tfaas/attestation_pb.js";
import { CollateralReportSchema } from "../generated/tfaas/host_pb.js";
import { parseCollateral } from "../sdk/attestation/collateral.js";
import { cachePath, DAY_MS, readCache, writeCache } from "../sdk/host/collateral/cache.js";
import { startHost } from "../sdk/host/start.js";
import type { QuoteCollateral } from "../sdk/index.js";
import { tlsIdentity } from "./support/certificates.js";
import { CollateralService } from "./support/collateral-service.js";
import { forgeCollateral } from "./support/forged-collateral.js";
import { makeChain } from "./support/forged-quote.js";
import { useHost } from "./support/host.js";
import { rawChannel } from "./support/raw-channel.js";
import type { RunOptions } from "./support/sandbox.js";
import { until } from "./support/until.js";
import { collateralAsJson } from "./support/verifiers.js";

const host = useHost();
const service = new CollateralService();
let first: QuoteCollateral;
let second: QuoteCollateral;

const log = () => readFileSync(join(host.sandbox.dataDir, "host.log"), "utf8");
const isServed = async ({ tcb_info_signature }: QuoteCollateral) =>
  (await served()).tcb_info_signature === tcb_info_signature;

async function served(): Promise<QuoteCollateral> {
  const channel = await rawChannel(host.port);
  return collateralAsJson((await channel.attest().finally(() => channel.socket.destroy())).collateral);
}

async function start(url = service.url, options?: RunOptions): Promise<void> {
  expect(await host.sandbox.tfaas(["host", "start", "--pccs", url], options)).toMatchObject({ status: 0 });
}

function cacheThatIsDue(): void {
  writeCache(host.sandbox.dataDir, {
    collateral: first,
    fetchedAt: new Date(Date.now() - DAY_MS),
    expiresAt: new Date(),
  });
}

beforeAll(async () => {
  await service.start();
  first = await served();
  await host.replaceEnclave();
  second = await served();
  expect(second).not.toEqual(first);
});
beforeEach(async () => {
  await host.stop();
  for (const file of [cachePath(host.sandbox.dataDir), join(host.sandbox.dataDir, "host.log")])
    rmSync(file, { force: true });
  Object.assign(service, { collateral: second, requests: [], tamper: (_path, answer) => answer });
});
afterAll(() => service.close());

it("gives what it fetched to each enclave before its first caller, and after a restart needs no service", async () => {
  await start();
  expect(await served()).toEqual(second);
  await host.replaceEnclave();
  expect(await served()).toEqual(second);
  await host.stop();
  await start();
  expect(await served()).toEqual(second);
  expect(service.requests).toHaveLength(4);
  expect((await host.connect()).attestation.mode).toBe("emulated");
});

it("renews it in an enclave that is serving", async () => {
  cacheThatIsDue();
  await start();
  const { enclave } = host.status.pids;
  await until(() => isServed(second));
  expect(host.status.pids.enclave).toBe(enclave);
  expect(readCache(host.sandbox.dataDir).collateral).toEqual(second);
});

it("goes on with the old one when a renewal fails, and logs why", async () => {
  cacheThatIsDue();
  service.tamper = () => ({ status: 503 });
  await start();
  await until(() => /"error".*cannot renew the collateral: .* status 503. The host goes on/.test(log()));
  expect(await served()).toEqual(first);
});

it("starts with none if the service has none", async () => {
  service.tamper = () => ({ status: 404 });
  await start();
  expect(log()).toContain("Clients refuse a hardware host that has none");
});

it("trusts a PCCS's own certificate only when told to", async () => {
  const identity = await tlsIdentity({ hosts: ["127.0.0.1"] });
  const secure = Object.assign(await new CollateralService().start(identity), { collateral: second });
  try {
    await start(secure.url);
    expect(log()).toMatch(/cannot renew the collateral: .*certificate/);
    await host.stop();
    await start(secure.url, { env: { NODE_EXTRA_CA_CERTS: host.sandbox.write("pccs.pem", identity.cert) } });
    expect(await isServed(second)).toBe(true);
  } finally {
    secure.close();
  }
});

describe("with a fetcher of the operator's own", () => {
  const startWith = (...words: string[]) =>
    startHost({ dataDir: host.sandbox.dataDir, args: words.flatMap((word) => ["--fetcher", word]) });

  it("has the enclave refuse collateral under another root", async () => {
    const collateral = toBinary(CollateralSchema, parseCollateral(await forgeCollateral(await makeChain())));
    const report = toBinary(CollateralReportSchema, create(CollateralReportSchema, { collateral, renewInMs: DAY_MS }));
    await startWith("/bin/sh", "-c", 'exec /bin/cat "$0"', host.sandbox.write("report", report));
    expect(log()).toContain("The collateral is refused: the root CA CRL is not signed by the root");
    expect((await host.connect()).attestation.mode).toBe("emulated");
  });

  it.each([
    ["/bin/false", "the program that fetches collateral failed"],
    ["/no/such/program", "cannot run /no/such/program"],
  ])("starts although it is %s", async (program, message) => {
    await startWith(program);
    expect(log()).toContain(message);
  });
});

it("takes a bad --pccs for wrong usage", async () => {
  const { status, stderr } = await host.sandbox.tfaas(["host", "start", "--pccs", "pccs.example"]);
  expect({ status, stderr }).toEqual({
    status: 2,
    stderr: expect.stringContaining("--pccs is not an HTTP or HTTPS URL"),
  });
});
