// The libraries that reach the lean enclave as archives. Most have no source in the toolchain, and which of their
// objects are linked shows only in a build on Intel's SDK. So linked.json records their counts.
import { readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { listFiles } from "../lib/files.js";
import { sgxBuildFolder } from "../native/sgx-sdk.js";
import lock from "../toolchain/lock.json";
import { countFiles, totalOf, type Count } from "./lines.js";
import recorded from "./linked.json";

type Library = keyof typeof recorded;

const ARCHIVES: Record<Library, RegExp> = {
  "Mbed TLS": /^lib(mbed|tfpsa)/,
  "protobuf, upb and Abseil": /^lib(protobuf-lite|upb)/,
  "C++ library": /^lib(stdc\+\+|gcc)/,
  "Intel's SGX SDK": /^libsgx_/,
};
const OWN_ARCHIVES = /^lib(boundary|enclave-|quickjs)/;
// For an object whose source is generated, or is not in the version that is counted.
const LINES_WITHOUT_SOURCE = 1000;

/** Throws if the toolchain has moved on since they were counted. */
export function linkedCounts(): [Library, Count][] {
  const locked = Object.values(lock).flatMap((packages) => Object.keys(packages));
  return Object.entries(recorded).map(([name, { packages, files, lines }]) => {
    const gone = (packages as string[]).find(
      (prefix) => !locked.some((path) => basename(path).startsWith(`${prefix}-`)),
    );
    if (gone) throw new Error(`linked.json counts ${gone}, which is no longer locked. Count again: see docs/lean.md.`);
    return [name as Library, { files, lines }];
  });
}

/** Counts the source of each object in the hardware enclave, and the private headers that it includes. */
export function recountLinked(sourceFolders: string[]): void {
  const map = readFileSync(join(sgxBuildFolder("HW"), "enclave.map"), "utf8");
  const kept = map.slice(map.indexOf("Linker script and memory map"));
  const sections = /^ \.(?:text|rodata|data|nipx)\S*\s+0x\w+ +0x0*[1-9a-f]\w* \S*?([^/\s]+\.a)\((.+)\.o\)$/gm;
  const members = [...kept.matchAll(sections)].map(([, archive = "", name = ""]) => ({ archive, name }));
  const unknown = members.find(
    ({ archive }) => ![OWN_ARCHIVES, ...Object.values(ARCHIVES)].some((it) => it.test(archive)),
  );
  if (unknown) throw new Error(`nothing counts ${unknown.archive}.`);
  for (const [index, library] of (Object.keys(ARCHIVES) as Library[]).entries()) {
    const names = members.filter(({ archive }) => ARCHIVES[library].test(archive)).map(({ name }) => name);
    const { sources, withoutSource } = sourcesOf(new Set(names), sourceFolders[index] ?? "");
    const allowance = { files: withoutSource.length, lines: withoutSource.length * LINES_WITHOUT_SOURCE };
    Object.assign(recorded[library], totalOf([countFiles(sources), allowance]), { withoutSource });
  }
  writeFileSync(join(__dirname, "linked.json"), `${JSON.stringify(recorded, null, 2)}\n`);
}

/** Where several files have an object's name, all of them count. */
function sourcesOf(objects: Set<string>, folder: string) {
  const all = listFiles(folder).filter((path) => !/(test|_u|_t)\.\w+$/.test(path));
  const found = new Set<string>();
  const withoutSource: string[] = [];
  for (const object of objects) {
    const names = /\.cc?$/.test(object)
      ? [object]
      : ["c", "cc", "cpp", "S"].map((extension) => `${object}.${extension}`);
    const sources = all.filter((path) => names.includes(basename(path)));
    if (sources.length === 0) withoutSource.push(object);
    for (const source of sources) found.add(source);
  }
  for (const file of found) {
    for (const [, name = ""] of readFileSync(file, "utf8").matchAll(/^\s*#\s*include "(.+)"/gm)) {
      if (all.includes(join(dirname(file), name))) found.add(join(dirname(file), name));
    }
  }
  return { sources: [...found], withoutSource };
}
