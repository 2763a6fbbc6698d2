import { chmodSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Sandbox } from "../../test/support/sandbox.js";
import { pinFunctions } from "./changes.js";
import { findLockPath, readLock, updateLock } from "./file.js";
import { EMPTY_LOCK, formatLock, type Lock, type RealmPins } from "./format.js";

const HOST = "prod.example:443";
const ID = `${"a".repeat(32)}/score`;
const hash = (digit: string) => `sha256:${digit.repeat(64)}`;
const realm: RealmPins = {
  mode: "sgx",
  realm: "1".repeat(32),
  council: { keys: [], threshold: 0 },
  tenants: "anyone",
  epoch: 1,
  measurement: "ab".repeat(32),
};
const lock = pinFunctions(EMPTY_LOCK, HOST, realm, { [ID]: [hash("b")] });
const text = formatLock(lock);
const adding = (name: string) => (old: Lock) => pinFunctions(old, HOST, realm, { [`${ID}-${name}`]: [hash("c")] });

let sandbox: Sandbox;
beforeEach(() => void (sandbox = new Sandbox()));
afterEach(() => {
  jest.restoreAllMocks();
  rmSync(sandbox.root, { recursive: true });
});
const read = (contents: string | Uint8Array) => readLock(sandbox.write("tfaas.lock", contents));

it("writes the same text whatever the order in which pins were made", () => {
  const [a, b] = [adding("a"), adding("b")];
  const staging = (old: Lock) => pinFunctions(old, "alpha.example:8443", realm, { [ID]: [hash("2"), hash("1")] });
  const written = formatLock(staging(a(b(lock))));
  expect(written).toBe(formatLock(b(a(pinFunctions(staging(EMPTY_LOCK), HOST, realm, { [ID]: [hash("b")] })))));
  expect(written).toContain(`"${hash("1")}",\n          "${hash("2")}"\n`);
});

it.each([
  ["a byte order mark", `\ufeff${text}`],
  ["CRLF", text.replaceAll("\n", "\r\n")],
  ["UTF-16LE", Buffer.from(`\ufeff${text}`, "utf16le")],
  ["UTF-16BE", Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
  ["another spelling of the host", text.replace(HOST, "https://PROD.example")],
  ["capital hex digits", text.replace("b".repeat(64), "B".repeat(64))],
])("reads a lock with %s like a clean one", (_, contents) => expect(read(contents)).toEqual(lock));

it.each([
  ["Upgrade tfaas", '{ "version": 2, "realms": [] }'],
  ["merge conflict at line 3", text.replace('  "hosts"', '<<<<<<< HEAD\n  "hosts"')],
  ["is not JSON", text.slice(0, 100)],
  ["is not JSON", ""],
  ["must be a JSON object", "null"],
  ['has no "version"', '{ "hosts": {} }'],
  ['has no "functions"', text.replace("functions", "function")],
  ['unknown field "insecureEmulated"', text.replace('"mode"', '"insecureEmulated": true, "mode"')],
  [`the realm of ${HOST}`, text.replace(realm.realm, "../x")],
  [`the council of ${HOST}`, text.replace('"threshold": 0', '"threshold": 1')],
  [`the epoch of ${HOST}`, text.replace('"epoch": 1', '"epoch": 0')],
  [`the measurement of ${HOST}`, text.replace(`"${realm.measurement}"`, `["${realm.measurement}"]`)],
  ["one or more hashes", text.replace(`"${hash("b")}"`, "")],
  ["one or more hashes", text.replace(hash("b"), "any")],
  ['"score" is not <provider>/<name>', text.replace(ID, "score")],
  [`${HOST} twice`, JSON.stringify({ ...lock, hosts: { ...lock.hosts, "prod.example": lock.hosts[HOST] } })],
  [`"${ID}" twice, the second time at line`, text.replace(`"${ID}"`, `"${ID}": ["${hash("c")}"], "${ID}"`)],
])("refuses a damaged lock, saying: %s", (words, contents) => {
  expect(() => read(contents)).toThrow(words);
  expect(() => read(contents)).toThrow(join(sandbox.dir, "tfaas.lock"));
});

describe("searching", () => {
  const searchFrom = (folder: string) => {
    mkdirSync(join(sandbox.dir, folder), { recursive: true });
    jest.spyOn(process, "cwd").mockReturnValue(join(sandbox.dir, folder));
    return findLockPath();
  };

  it("finds the nearest lock above", () => {
    expect(searchFrom("a/b/c")).toBeUndefined();
    sandbox.write("tfaas.lock", text);
    const nearer = sandbox.write("a/tfaas.lock", text);
    expect(searchFrom("a/b/c")).toBe(nearer);
  });

  it("does not take a broken link for no lock", () => {
    symlinkSync("gone", join(sandbox.dir, "tfaas.lock"));
    expect(() => readLock(searchFrom("a"))).toThrow("no such file");
  });

  it("refuses another user's lock in a folder that anyone can write to", () => {
    const path = sandbox.write("tfaas.lock", text);
    jest.spyOn(process, "getuid").mockReturnValue(statSync(path).uid + 1);
    expect(searchFrom("a")).toBe(path);
    chmodSync(sandbox.dir, 0o1777);
    expect(() => searchFrom("a")).toThrow("another user's");
  });
});

describe("updating", () => {
  it("leaves the file's bytes alone if no pin changes", async () => {
    const path = sandbox.write("tfaas.lock", text.replaceAll("\n", "\r\n"));
    expect(await updateLock(path, () => lock)).toBe(false);
    expect(readFileSync(path, "utf8")).toContain("\r\n");
  });

  it("loses no pin when several writers race", async () => {
    const path = join(sandbox.dir, "tfaas.lock");
    await Promise.all([..."abcdef"].map((name) => updateLock(path, adding(name))));
    expect(Object.keys(readLock(path).hosts[HOST].functions)).toHaveLength(6);
    expect(readdirSync(sandbox.dir)).toEqual(["tfaas.lock"]);
  });

  it("writes through a link, and keeps the file's rights", async () => {
    const [real, link] = [sandbox.write("shared/real.lock", text), join(sandbox.dir, "tfaas.lock")];
    chmodSync(real, 0o640);
    symlinkSync(real, link);
    await updateLock(link, adding("a"));
    expect([lstatSync(link).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([true, 0o640]);
    expect(readLock(real)).toEqual(adding("a")(lock));
  });

  it("adds no function under a realm that is not the attested one", async () => {
    const path = sandbox.write("tfaas.lock", text.replace(realm.realm, "2".repeat(32)));
    await expect(updateLock(path, adding("a"))).rejects.toThrow("another realm");
  });
});
