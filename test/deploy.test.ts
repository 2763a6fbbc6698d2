// What can be checked of deploy/ without a container engine. docs/platforms.md says what that leaves out.
import { spawnSync } from "node:child_process";
import { chmodSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { GRAMINE_VERSION } from "../sdk/host/gramine.js";
import { initRealm } from "../sdk/host/init.js";
import { hostStatus } from "../sdk/host/status.js";
import { generateKeyLine } from "../sdk/protocol/provider-key.js";
import { packageRoot, packageVersion } from "../shared/package-root.js";
import { CHART, helm, render, schemaProblems, setUpHelm } from "./support/chart.js";
import { checkCommandLines } from "./support/command-lines.js";
import { COMMAND, outcomeOf, Sandbox } from "./support/sandbox.js";
import { until } from "./support/until.js";
import { Valkey } from "./support/valkey.js";

const REQUIRED = "image.repository=registry.example/tfaas,secret=tfaas";
const SGX = `${REQUIRED},realm.council={aa,bb},realm.threshold=2,realm.tlsNames={faas.example},sgx.groups={106}`;
const EMULATED = `${REQUIRED},realm.noCouncil=true,mode=emulated,workers.autoscaling.enabled=false,keepers.storageClassName=local`;

const inDeploy = (name: string) => join(packageRoot, "deploy", name);

describe("the Helm chart", () => {
  beforeAll(setUpHelm, 300_000);

  it.each([
    ["hardware", SGX],
    ["emulation", EMULATED],
  ])("passes helm lint and Kubernetes' schemas, for %s", (_, values) => {
    expect(helm("lint", "--strict", CHART, "--set", values)).toContain("0 chart(s) failed");
    expect(render(values).flatMap(schemaProblems)).toEqual([]);
  });

  it("is checked by schemas that notice a misspelt field", () => {
    const [object] = render(SGX);
    expect(schemaProblems({ ...object, spec: { maxUnavailible: 1 } })).not.toEqual([]);
  });

  it("asks for SGX and this release's image, scales workers, and lets one node of each kind go at a time", () => {
    const objects = render(SGX);
    const specsOf = (kind: string) => objects.filter((object) => object.kind === kind).map(({ spec }) => spec);
    const templates = [...specsOf("StatefulSet"), ...specsOf("Deployment")].map(({ template }) => template);
    const devices = { "sgx.intel.com/epc": "512Mi", "sgx.intel.com/enclave": 1 };
    const container = {
      image: `registry.example/tfaas:${packageVersion}`,
      resources: { limits: { memory: "4Gi", ...devices }, requests: devices },
    };
    expect(templates.map(({ spec }) => spec.containers)).toMatchObject([[container], [container]]);
    const labels = templates.map(({ metadata }) => metadata.labels);
    expect(labels).toMatchObject(specsOf("PodDisruptionBudget").map(({ selector }) => selector.matchLabels));
    for (const each of labels) expect(each).toMatchObject(specsOf("Service")[0].selector);
    const { kind, metadata } = objects.find((object) => object.kind === "Deployment")!;
    expect(specsOf("HorizontalPodAutoscaler")).toMatchObject([{ scaleTargetRef: { kind, name: metadata.name } }]);
    expect(JSON.stringify(render(EMULATED))).not.toContain("sgx.intel.com");
  });

  it.each([
    [REQUIRED, /Set realm.council and realm.threshold, or else realm.noCouncil/],
    [`${SGX},realm.noCouncil=true`, /or else realm.noCouncil/],
    [`${SGX},realm.threshold=3`, /Set realm.threshold/],
    ["realm.noCouncil=true,secret=tfaas", /Set image.repository/],
    ["realm.noCouncil=true,image.repository=a", /Set secret/],
    [`${SGX},mode=sqx`, /mode/],
    [`${SGX},realm.tennant=a`, /tennant/],
  ])("refuses %s", (values, message) => {
    expect(() => render(values)).toThrow(message);
  });
});

describe("the chart's pods, as plain processes", () => {
  let sandbox: Sandbox;
  let valkey: Valkey;
  let key: string;
  beforeAll(async () => {
    await setUpHelm();
    sandbox = new Sandbox();
    key = await generateKeyLine();
    valkey = await Valkey.start(join(sandbox.root, "valkey"));
    chmodSync(sandbox.write("bin/tfaas", `#!/bin/sh\nexec '${process.execPath}' '${COMMAND}' "$@"\n`), 0o700);
    await initRealm({ dataDir: join(sandbox.root, "secret") });
  }, 300_000);
  afterAll(async () => {
    await valkey?.stop();
    await sandbox?.dispose();
  });

  async function startPod(kind: string, name: string, peer: string) {
    const [{ command, args, env }] = render(EMULATED).find((object) => object.kind === kind).spec.template.spec
      .containers;
    const dataDir = join(sandbox.root, name);
    const variables = {
      ...Object.fromEntries(env.map(({ name, value }) => [name, value])),
      ...{ POD_NAME: name, PEER: peer, DATA_DIR: dataDir, SECRET_DIR: join(sandbox.root, "secret") },
      ...{ TFAAS_STORE: valkey.url, TFAAS_KEY: key, PATH: `${join(sandbox.dir, "bin")}:${process.env["PATH"]}` },
    };
    const onLoopback = args.map((arg: string) => arg.replace(/^0\.0\.0\.0:\d+$/, "127.0.0.1:0"));
    const child = sandbox.spawn(command[0], [...command.slice(1), ...onLoopback], { env: variables });
    const outcome = outcomeOf(child);
    let printed = false;
    child.stderr.on("data", (text) => (printed ||= / started/.test(text)));
    await until(async () => (child.exitCode === null ? printed : Promise.reject(new Error((await outcome).stderr))));
    const stop = () => (child.kill("SIGTERM"), outcome);
    return { ...hostStatus(dataDir), dataDir, stop };
  }

  it("make a realm, join it, and come back without a volume", async () => {
    // No pod is behind the Service yet, and the first needs none.
    const keeper = await startPod("StatefulSet", "tfaas-keeper-0", "tfaas.invalid:8443");
    const worker = await startPod("Deployment", "tfaas-worker-a", keeper.address);
    expect((await fetch(`http://${worker.metrics}/readyz`)).status).toBe(200);
    expect(await keeper.stop()).toMatchObject({ status: 0 });
    rmSync(keeper.dataDir, { recursive: true });
    const again = await startPod("StatefulSet", "tfaas-keeper-0", worker.address);
    expect([worker.realm, again.realm]).toEqual([keeper.realm, keeper.realm]);
    expect(again.tlsNames).toContain("tfaas.default.svc");
  }, 120_000);
});

describe("the systemd unit", () => {
  const hasSystemd = spawnSync("systemd-analyze", ["--version"]).status === 0;
  if (!hasSystemd) process.stderr.write("Skipping systemd-analyze verify: it is not on PATH.\n");

  (hasSystemd ? it : it.skip)("passes systemd-analyze verify, with no warning", () => {
    const { status, stderr } = spawnSync("systemd-analyze", ["verify", inDeploy("tfaas.service")], {
      encoding: "utf8",
    });
    expect({ status, warnings: stderr.match(/.*tfaas.*/g) }).toEqual({ status: 0, warnings: null });
  });

  it("has a command line that tfaas takes", async () => {
    const unit = readFileSync(inDeploy("tfaas.service"), "utf8");
    const [, command] = /^ExecStart=\/usr\/bin\/env (tfaas .*)/m.exec(unit)!;
    await checkCommandLines(`${/"(TFAAS_OPTIONS=)(.*)"/.exec(unit)!.slice(1).join('"')}"\n${command}`, packageRoot);
  });
});

it("has a Dockerfile with a command line that tfaas takes, on the Gramine that it expects", async () => {
  const text = readFileSync(inDeploy("Dockerfile"), "utf8").replaceAll("\\\n", "");
  const words = [...text.matchAll(/^(?:ENTRYPOINT|CMD) (.*)/gm)].flatMap(([, list]) => JSON.parse(list!));
  expect(words.slice(0, 3)).toEqual(["tfaas", "host", "start"]);
  await checkCommandLines(words.join(" "), packageRoot);
  expect(text).toContain(`FROM gramineproject/gramine:${GRAMINE_VERSION}-`);
});
