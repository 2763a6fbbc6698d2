import { failureOf } from "./support/failure.js";
import { ECHO, useHost } from "./support/host.js";

const demanding = (tenancy: string) => `export const config = { tenancy: "${tenancy}" };\n${ECHO}`;

describe("an emulated realm for anyone", () => {
  const host = useHost();

  it("takes every tenancy, and the command warns of each demand that it does not meet", async () => {
    const files = ["shared", "provider", "dedicated"].map((name) => host.sandbox.write(`${name}.ts`, demanding(name)));
    const { status, stderr } = await host.sandbox.tfaas(["deploy", ...files]);
    expect(status).toBe(0);
    expect(stderr.match(/(?<=warning: ")\w+(?=" has the tenancy)/g)).toEqual(["provider", "dedicated"]);
    expect(await host.client.call("dedicated", 1)).toBe(1);
    expect((await host.client.describe("dedicated")).manifest.tenancy).toBe("dedicated");
  });
});

describe("a realm for one provider", () => {
  const host = useHost(undefined, { tenant: (provider) => provider });

  it("takes that provider's functions without a warning, unless one demands a realm of its own", async () => {
    expect(host.client.attestation.tenants).toBe(host.client.provider);
    const outcome = await host.sandbox.tfaas(["deploy", host.sandbox.write("own.ts", demanding("provider"))]);
    expect(outcome).toMatchObject({ status: 0, stderr: expect.not.stringContaining("tenancy") });
    expect(await failureOf(host.deploy({ "alone.ts": demanding("dedicated") }))).toMatchObject({
      code: "BAD_INPUT",
      message: expect.stringContaining(`--tenant ${host.client.provider}/alone`),
    });
  });

  it("refuses a stranger whom the operator admits", async () => {
    const stranger = await host.connectAsStranger();
    expect(await host.sandbox.tfaas(["host", "allow", stranger.provider])).toMatchObject({ status: 0 });
    expect(await failureOf(stranger.deploy([await host.build("echo.ts", ECHO)]))).toMatchObject({
      code: "UNAUTHORIZED",
      message: expect.stringContaining(`for the provider ${host.client.provider} alone`),
    });
  });
});

describe("a realm for one function", () => {
  const host = useHost({ "alone.ts": demanding("dedicated") }, { tenant: (provider) => `${provider}/alone` });

  it("runs that function, and refuses its provider's others", async () => {
    expect(await host.client.call("alone", 1)).toBe(1);
    expect((await failureOf(host.deploy({ "other.ts": ECHO }))).code).toBe("UNAUTHORIZED");
  });
});
