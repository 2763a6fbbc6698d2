// Secrets are a provider's, but a test gives them to one deploy. So deploys that disagree get different providers.
import type { Client } from "../sdk/client.js";
import { TfaasError } from "../sdk/errors.js";
import type { Bundle, Deployment } from "../sdk/functions.js";
import { secretNamesOf } from "../sdk/protocol/manifests.js";

type Secrets = Readonly<Record<string, string>>;

interface Owner {
  client: Client;
  /** What its deploys rely on. `undefined` for a secret that the test set through the client. */
  promised: Map<string, string | undefined>;
}

export class Owners {
  readonly #connect: () => Promise<Client>;
  readonly #all: Owner[] = [];
  #lastStep: Promise<unknown> = Promise.resolve();

  constructor(connect: () => Promise<Client>) {
    this.#connect = connect;
  }

  /** The client of the provider that gets each deploy that it can. */
  async first(): Promise<Client> {
    return (await this.#ownerThat(() => true)).client;
  }

  deploy(bundle: Bundle, secrets: Secrets): Promise<{ client: Client; deployment: Deployment }> {
    const step = this.#lastStep.then(() => this.#deployNow(bundle, secrets));
    this.#lastStep = step.catch(() => undefined);
    return step;
  }

  async close(): Promise<void> {
    await this.#lastStep;
    await Promise.all(this.#all.map(({ client }) => client.close()));
  }

  async #deployNow(bundle: Bundle, secrets: Secrets): Promise<{ client: Client; deployment: Deployment }> {
    const names = secretNamesOf(bundle.manifest);
    const given = new Map(Object.entries(secrets).filter(([name]) => names.includes(name)));
    const { client, promised } = await this.#ownerThat((owner) =>
      names.every((name) => !owner.promised.has(name) || owner.promised.get(name) === given.get(name)),
    );
    await requireSecrets(
      client,
      names.filter((name) => !given.has(name)),
    );
    if (given.size > 0) await client.secrets.set(Object.fromEntries(given));
    for (const name of names) promised.set(name, given.get(name));
    const [deployment] = await client.deploy([bundle]);
    return { client, deployment: deployment as Deployment };
  }

  async #ownerThat(suits: (owner: Owner) => boolean): Promise<Owner> {
    const found = this.#all.find(suits);
    if (found) return found;
    const added: Owner = { client: await this.#connect(), promised: new Map() };
    this.#all.push(added);
    return added;
  }
}

async function requireSecrets(client: Client, names: string[]): Promise<void> {
  if (names.length === 0) return;
  const held = (await client.secrets.list()).map(({ name }) => name);
  const missing = names.filter((name) => !held.includes(name));
  if (missing.length === 0) return;
  const example = `{ secrets: { ${missing.map((name) => `${name}: "test"`).join(", ")} } }`;
  throw new TfaasError("BAD_INPUT", `The config names secrets that this deploy lacks. Pass deploy() ${example}.`);
}
