// A second whole build takes minutes, and is `npm run reproduce`. This does all that a cache's path could change to a
// small program instead: installing the toolchain, compiling, linking and staging.
import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { sha256 } from "../lib/files.js";
import { inRepo } from "../lib/paths.js";
import { makeSecondCache } from "../lib/second-cache.js";
import { buildTargets, nativeProject } from "./cmake.js";
import { neededLibraries } from "./libraries.js";
import { portable } from "./stage.js";
import { setUpToolchain, type Toolchain } from "./toolchain.js";

const project = `cmake_minimum_required(VERSION 3.28)
project(probe CXX)
include(portable.cmake)
add_executable(probe probe.cc)
target_compile_definitions(probe PRIVATE _GLIBCXX_ASSERTIONS)
target_link_libraries(probe crypto)
`;
// The bounds check names a header of the toolchain's.
const program = `#include <array>
extern "C" int OPENSSL_version_major();
int main() { return std::array<int, 4>{}[OPENSSL_version_major()]; }
`;

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "tfaas-reproducible-")));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

async function shippedBy(toolchain: Toolchain, name: string): Promise<Record<string, string>> {
  const [source, folder] = [join(scratch, name), join(scratch, name, "build")];
  mkdirSync(source);
  cpSync(inRepo("portable.cmake"), join(source, "portable.cmake"));
  writeFileSync(join(source, "CMakeLists.txt"), project);
  writeFileSync(join(source, "probe.cc"), program);
  await buildTargets(toolchain, { ...nativeProject(toolchain), source, folder }, ["probe"]);

  const probe = await portable(toolchain, join(folder, "probe"), true, scratch);
  expect(probe.includes("include/c++/array")).toBe(true);
  const hashes = { probe: sha256(probe) };
  for (const library of await neededLibraries(toolchain, [inRepo("dist/native/bin/tfaas-enclave")])) {
    const namesPrefix = readFileSync(library).includes(toolchain.prefix);
    // Stripping is a function of the bytes, and slow.
    const bytes = namesPrefix ? await portable(toolchain, library, false, scratch) : readFileSync(library);
    hashes[basename(library)] = sha256(bytes);
  }
  return hashes;
}

it("ships the same bytes from toolchains whose paths differ in length", async () => {
  jest.spyOn(console, "error").mockImplementation();
  const usual = await setUpToolchain();
  process.env["XDG_CACHE_HOME"] = makeSecondCache(scratch);
  const other = await setUpToolchain();
  expect(other.prefix.length).not.toBe(usual.prefix.length);
  const hashes = await shippedBy(usual, "one");
  expect(Object.keys(hashes)).toContain("libcrypto.so.3");
  expect(await shippedBy(other, "another")).toEqual(hashes);
}, 600_000);
