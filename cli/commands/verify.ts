import type { Command } from "commander";
import { examples } from "../usage.js";
import { addVerifyQuote } from "./verify-quote.js";
import { addVerifyUsage } from "./verify-usage.js";

export function addVerify(program: Command): void {
  const verify = program
    .command("verify")
    .description("check evidence, offline")
    .addHelpText("after", examples("tfaas verify quote quote.bin --collateral collateral.json"));
  addVerifyQuote(verify);
  addVerifyUsage(verify);
}
