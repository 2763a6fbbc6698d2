import { join } from "node:path";
import { buildApi } from "../build/api.js";
import { listFiles } from "../lib/files.js";
import { setUpToolchain } from "../native/toolchain.js";
import { countLean, GENERATED, PAPER_LINES } from "../trusted-size/lean.js";
import { totalOf } from "../trusted-size/lines.js";
import { recountLinked } from "../trusted-size/linked.js";
import { nativeCode, npmRow, ownCode, sourceRow, type Row } from "../trusted-size/v8.js";
import { main as build } from "./build.js";

/** Prints, as Markdown, the size of all that runs in each enclave, and of the client's verifier. */
export async function main([option, ...sourceFolders]: string[]): Promise<void> {
  if (option === "--recount" && sourceFolders.length === 4) return recountLinked(sourceFolders);
  if (option !== undefined) throw new Error("usage: npm run trusted-size [-- --recount MBEDTLS PROTOBUF GCC SGX_SDK]");
  await build();
  const toolchain = await setUpToolchain();
  printTable(["our code", "files", "lines"], ownCode());
  printTable(["native code", "version", "files", "machine code, KiB", "all, KiB"], await nativeCode(toolchain));
  printTable(["embedded package", "version"], (await buildApi()).sort().map(npmRow));
  const { llhttp, json } = toolchain;
  printTable(
    ["compiled in", "files", "lines"],
    [
      sourceRow(
        "llhttp",
        ["src", "include"].flatMap((name) => listFiles(join(llhttp, name))),
      ),
      sourceRow("nlohmann/json", listFiles(join(json, "include"))),
    ],
  );
  const parts = await countLean(toolchain);
  const source = parts.filter(([name]) => name !== GENERATED);
  const [all, withGenerated] = [totalOf(source.map(([, count]) => count)), totalOf(parts.map(([, count]) => count))];
  const sums = [
    ["all source", all],
    ["with the C++ that protoc generates from the schemas", withGenerated],
  ] as const;
  const rows = [...source, ...sums].map(([name, { files, lines }]) => [name, files, lines]);
  printTable(["the lean enclave", "files", "lines of code"], rows);
  if (all.lines >= PAPER_LINES) throw new Error(`the lean enclave's source has outgrown ${PAPER_LINES} lines.`);
}

function printTable(header: Row, rows: Row[]): void {
  const line = (cells: Row) => `| ${cells.map((cell) => cell.toLocaleString("en-US")).join(" | ")} |`;
  console.log(`${[header, header.map(() => "---"), ...rows].map(line).join("\n")}\n`);
}
