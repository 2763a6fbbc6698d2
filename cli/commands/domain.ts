import type { Command } from "commander";
import { examples } from "../usage.js";
import { addDomainAdd } from "./domain-add.js";
import { addDomainDelete } from "./domain-delete.js";
import { addDomainList } from "./domain-list.js";

export function addDomain(program: Command): void {
  const domain = program
    .command("domain")
    .description("serve functions under your own names")
    .addHelpText("after", examples("tfaas domain add app.example.com app"));
  for (const add of [addDomainAdd, addDomainList, addDomainDelete]) add(domain);
}
