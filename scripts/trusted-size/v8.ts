// All that is inside the V8 enclave, and the client's verifier, as rows of tables.
import { readFileSync, statSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { GRAMINE_VERSION } from "../../sdk/host/gramine.js";
import { measuredGramineFiles } from "../../sdk/host/measure.js";
import { listFiles } from "../lib/files.js";
import { inRepo } from "../lib/paths.js";
import { capture, progress } from "../lib/processes.js";
import { nativeBuildFolder } from "../native/cmake.js";
import { neededLibraries } from "../native/libraries.js";
import { packagesOf } from "../native/packages.js";
import { gnuTool, type Toolchain } from "../native/toolchain.js";

export type Row = (string | number)[];

const SOURCE = /\.(cc?|h|ts|proto)$/;
const NOT_SHIPPED = /(_test\.cc|\.test\.ts|\.d\.ts|\/(test_\w+|fake_\w+|memory_host)\.h|\/host\.proto)$/;
const LEAN_ONLY = /\/(lean|mbedtls|quickjs|sgx-sdk)\//;

export function ownCode(): Row[] {
  const files = ["boundary", "enclave", "proto"]
    .flatMap((folder) => listFiles(inRepo(folder)))
    .filter(isShippedSource)
    .filter((file) => !LEAN_ONLY.test(relative(inRepo(), file)));
  const folderOf = (file: string) => /^(enclave\/)?[^/]+\//.exec(relative(inRepo(), file))?.[0] ?? "";
  const rows = [...new Set(files.map(folderOf))].sort().map((folder) =>
    sourceRow(
      `\`${folder}\``,
      files.filter((file) => folderOf(file) === folder),
    ),
  );
  return [
    ...rows,
    sourceRow(
      "all C++ in the enclave",
      files.filter((file) => /\.(cc|h)$/.test(file)),
    ),
    sourceRow("all in the enclave", files),
    sourceRow("`sdk/attestation/`, in the client", listFiles(inRepo("sdk/attestation")).filter(isShippedSource)),
  ];
}

const isShippedSource = (file: string) => SOURCE.test(file) && !NOT_SHIPPED.test(file);

/** Counts the lines that are not blank, comments too. */
export function sourceRow(name: string, files: string[]): Row {
  return [name, files.length, sum(files.map((file) => readFileSync(file, "utf8").match(/^.*\S/gm)?.length ?? 0))];
}

export async function nativeCode(toolchain: Toolchain): Promise<Row[]> {
  const libraries = await neededLibraries(toolchain, [join(nativeBuildFolder, "bin/tfaas-enclave")]);
  const parts = [
    { name: "tfaas-enclave", version: "", files: [inRepo("dist/native/bin/tfaas-enclave")] },
    ...packagesOf(toolchain.prefix, libraries).map(({ name, version, libraries }) => {
      return { name, version, files: libraries.map((library) => inRepo("dist/native/lib", basename(library))) };
    }),
    ...gramineParts(),
  ];
  const rows: Row[] = [];
  for (const { name, version, files } of [
    ...parts,
    { name: "all", version: "", files: parts.flatMap(({ files }) => files) },
  ]) {
    const sections = await capture(gnuTool(toolchain, "size"), ["-A", ...files]);
    const code = [...sections.matchAll(/^\.text\S* +(\d+)/gm)].map(([, bytes]) => Number(bytes));
    rows.push([name, version, files.length, kib(code), kib(files.map((file) => statSync(file).size))]);
  }
  return rows;
}

function gramineParts(): { name: string; version: string; files: string[] }[] {
  try {
    return [{ name: "Gramine, with its glibc", version: GRAMINE_VERSION, files: measuredGramineFiles() }];
  } catch (error) {
    progress(`Gramine is left out. ${(error as Error).message}`);
    return [];
  }
}

export function npmRow(folder: string): Row {
  const { name, version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8")) as {
    name: string;
    version: string;
  };
  return [name, version];
}

const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);
const kib = (bytes: number[]) => Math.round(sum(bytes) / 1024);
