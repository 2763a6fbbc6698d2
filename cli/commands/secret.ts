import type { Command } from "commander";
import { examples } from "../usage.js";
import { addSecretDelete } from "./secret-delete.js";
import { addSecretGenerate } from "./secret-generate.js";
import { addSecretImport } from "./secret-import.js";
import { addSecretList } from "./secret-list.js";
import { addSecretSet } from "./secret-set.js";

export function addSecret(program: Command): void {
  const secret = program
    .command("secret")
    .description("keep values that only your functions can read")
    .addHelpText("after", examples("tfaas secret set BUREAU_KEY"));
  for (const add of [addSecretSet, addSecretImport, addSecretGenerate, addSecretList, addSecretDelete]) add(secret);
}
