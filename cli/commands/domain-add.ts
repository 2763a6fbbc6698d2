import type { Command } from "commander";
import { connectedCommand, functionArgument, withClient, type ConnectionOptions } from "../connection.js";
import { note, printResult } from "../output.js";
import { readPem } from "../pem.js";
import { examples, hostnameArgument, UsageError } from "../usage.js";

type AddOptions = ConnectionOptions & { cert?: string; key?: string };

export function addDomainAdd(domain: Command): void {
  connectedCommand(domain, "add")
    .description("serve a function at the root of your own name; without --cert, print a certificate request")
    .argument("<hostname>", "a name that the operator has granted to you", hostnameArgument)
    .argument("<name>", "the function's name", functionArgument)
    .option("--cert <file>", "the certificate, and then those that certify it, in PEM")
    .option("--key <file>", "its private key in PEM, unless the enclave has it already")
    .addHelpText(
      "after",
      examples(
        "tfaas domain add app.example.com app > app.csr",
        "tfaas domain add app.example.com app --cert fullchain.pem",
        "tfaas domain add app.example.com app --cert fullchain.pem --key privkey.pem",
      ),
    )
    .action(add);
}

async function add(hostname: string, name: string, options: AddOptions, command: Command): Promise<void> {
  if (options.key !== undefined && options.cert === undefined) {
    throw new UsageError("--key needs --cert. Give both, or neither to have the enclave make a key.");
  }
  const cert = options.cert === undefined ? undefined : await readPem("--cert", options.cert);
  const key = options.key === undefined ? undefined : await readPem("--key", options.key);
  const domain = await withClient(options, (client) => client.addDomain(hostname, name, { cert, key }));
  if (domain.csr) note(`Have this request signed, then run: tfaas domain add ${hostname} ${name} --cert <file>`);
  printResult(command, domain, domain.csr?.trimEnd() ?? `${hostname} serves ${domain.name} until ${domain.expiresAt}`);
}
