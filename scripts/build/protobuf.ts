import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { listFiles, removeAllExcept, writeIfChanged } from "../lib/files.js";
import { inRepo } from "../lib/paths.js";
import { capture, progress } from "../lib/processes.js";
import { unlessCurrent } from "../lib/stamps.js";

// With all that they import.
const clientSchemas = ["channel", "tcb", "host", "boundary"].map((name) => `proto/tfaas/${name}.proto`);

/** Writes generated/tfaas/: the messages that clients use. CMake generates the C++ ones. */
export async function generateMessages(): Promise<void> {
  const inputs = [...listFiles(inRepo("proto/tfaas")), inRepo("package-lock.json"), __filename];
  const outputs = () => listFiles(inRepo("generated/tfaas"));
  await unlessCurrent({ name: "protobuf", inputs, outputs }, async () => {
    progress("generating protobuf messages");
    const draft = mkdtempSync(join(tmpdir(), "tfaas-protobuf-"));
    try {
      await runBuf(draft);
      const written = new Set<string>();
      for (const file of listFiles(draft)) {
        const target = inRepo("generated", relative(draft, file));
        writeIfChanged(target, readFileSync(file));
        written.add(target);
      }
      removeAllExcept(outputs(), written);
    } finally {
      rmSync(draft, { recursive: true });
    }
  });
}

async function runBuf(out: string): Promise<void> {
  const local = [process.execPath, inRepo("node_modules/@bufbuild/protoc-gen-es/bin/protoc-gen-es")];
  const template = JSON.stringify({ version: "v2", plugins: [{ local, out, opt: "target=ts,import_extension=js" }] });
  const paths = [...clientSchemas.flatMap((schema) => ["--path", schema]), "--include-imports"];
  const buf = inRepo("node_modules/@bufbuild/buf/bin/buf");
  await capture(process.execPath, [buf, "generate", "proto", "--template", template, ...paths], { cwd: inRepo() });
}
