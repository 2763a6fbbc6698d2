import { chmodSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { localDataDir } from "./data-folder.js";

let root: string;
jest.mock("node:os", () => ({ ...jest.requireActual("node:os"), homedir: () => `${root}/home` }));
beforeEach(() => (root = realpathSync(mkdtempSync(join(tmpdir(), "tfaas-test-")))));
afterEach(() => rmSync(root, { recursive: true }));

function foundFrom(cwd: string, present: string[]): string {
  for (const path of [cwd, ...present]) mkdirSync(join(root, path), { recursive: true, mode: 0o700 });
  const spy = jest.spyOn(process, "cwd").mockReturnValue(join(root, cwd));
  const found = localDataDir();
  spy.mockRestore();
  return relative(root, found);
}

it.each([
  ["app/src/lib", ["app/.tfaas", "app/package.json"], "app/.tfaas"],
  ["app/src/lib", ["app/.tfaas", "app/src/.tfaas"], "app/src/.tfaas"],
  ["app/src", ["app/package.json"], "app/src/.tfaas"],
  ["repo/app/src", ["repo/.tfaas", "repo/app/package.json"], "repo/app/src/.tfaas"],
  ["work/repo", ["work/.tfaas", "work/repo/.git"], "work/repo/.tfaas"],
  ["home/app", ["home/.tfaas"], "home/app/.tfaas"],
])("from %s, with %j, the local host is in %s", (cwd, present, expected) => {
  expect(foundFrom(cwd, present)).toBe(expected);
});

it("takes no host from a folder above that anyone can write to", () => {
  expect(foundFrom("app", [".tfaas"])).toBe(".tfaas");
  chmodSync(root, 0o1777);
  expect(foundFrom("app", [])).toBe("app/.tfaas");
});
