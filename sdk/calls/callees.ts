import { TfaasError } from "../errors.js";
import type { FunctionPins } from "../lock/format.js";
import { resolveFunction } from "../lock/function-pins.js";
import { parseHashPin, type FunctionId } from "../protocol/names.js";
import { providerOfToken } from "../protocol/token.js";

/** A function, and the code that may serve a call to it. */
export interface Callee {
  id: FunctionId;
  /** As the wire has them, in the order to try. The empty one is any code. */
  hashes: readonly Uint8Array[];
  /** What the lock lists, if the hashes come from there. */
  pinned?: readonly string[];
}

/** Decides, for one client, which function a name means and which code may serve it. */
export class Callees {
  readonly #provider: string | undefined;
  /** Whose function a bare name is, unless the lock says otherwise. Empty if nothing tells. */
  readonly defaultProvider: string;
  readonly #pins: FunctionPins;
  readonly #isOwnHost: boolean;
  /** By the name or id that the caller gave. */
  readonly #pinned = new Map<string, Callee>();

  constructor(provider: string | undefined, pins: FunctionPins, isOwnHost: boolean, token?: string) {
    this.defaultProvider = providerOfToken(token) ?? provider ?? "";
    this.#provider = provider;
    this.#pins = pins;
    this.#isOwnHost = isOwnHost;
  }

  idOf(nameOrId: string): FunctionId {
    const id = resolveFunction(nameOrId, this.defaultProvider, this.#pins);
    if (id.provider !== "") return id;
    const nextStep = "Give its id, as <provider>/<name>, or connect with a lock that lists it.";
    throw new TfaasError("BAD_INPUT", `This client has no key, so "${id.name}" alone names no function. ${nextStep}`);
  }

  /** The call's own `hash` comes before the lock's. */
  find(nameOrId: string, hash: string | undefined): Callee {
    const known = this.#pinned.get(nameOrId);
    const id = known?.id ?? this.idOf(nameOrId);
    if (hash !== undefined) return { id, hashes: [parseHashPin(hash)] };
    if (known) return known;
    const pinned = this.#pins[id.text];
    if (pinned) {
      const callee = { id, hashes: pinned.map(parseHashPin), pinned };
      this.#pinned.set(nameOrId, callee);
      return callee;
    }
    if (id.provider === this.#provider || this.#isOwnHost) return { id, hashes: [parseHashPin("any")] };
    throw new TfaasError(
      "BAD_INPUT",
      `${id.text} is another provider's function, and its code can change at any time. Ask that provider for its ` +
        `tfaas.lock, or pass the hash that you trust (--hash, or hash in the SDK), or "any" to send your input to ` +
        "whatever is deployed.",
    );
  }
}
