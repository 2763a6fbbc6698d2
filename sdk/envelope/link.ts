import { checkSameRealm } from "../attestation/continuity.js";
import { verifyEvidence } from "../attestation/evidence.js";
import type { TrustPolicy } from "../attestation/policy.js";
import { formatAddress } from "../channel/address.js";
import { abortError, closedError, pause, unlessAborted, withTimeout } from "../channel/cancellation.js";
import type { Answer, Request } from "../channel/exchange.js";
import type { Identity, Link, Peer } from "../channel/link.js";
import { TransportError } from "../channel/transport-error.js";
import { TfaasError } from "../errors.js";
import { transcript } from "../protocol/crypto.js";
import { Delivery } from "./delivery.js";
import type { Endpoint } from "./endpoint.js";
import { framesOf, sealRequest } from "./request.js";

const ATTEST_TIMEOUT_MS = 10_000;
// A restart loses the node's key, and a call that is sealed to a lost key cannot be repeated. This makes that rare.
const MAX_EVIDENCE_AGE_MS = 30_000;
const RETRY_DELAYS_MS = [50, 200, 500, 1_000, 2_000];
const MAX_SEALINGS = 3;

interface Node extends Peer {
  nodeKey: Uint8Array;
  /** When to stop sealing to that key. */
  staleAtMs: number;
}

interface Route {
  endpoint: Endpoint;
  /** Asked again at each attestation. */
  policy: () => TrustPolicy;
  identity: Identity;
}

/** Sends each request as an envelope, sealed to a key that one node has attested lately. */
export class EnvelopeLink implements Link {
  readonly #route: Route;
  readonly #closing = new AbortController();
  readonly #deliveries = new Set<Delivery>();
  #node: Node;
  #attesting: Promise<Node> | undefined;

  private constructor(route: Route, node: Node) {
    this.#route = route;
    this.#node = node;
  }

  static async open(route: Route): Promise<EnvelopeLink> {
    return new EnvelopeLink(route, await attestPatiently(route, undefined, new AbortController().signal));
  }

  get channel(): Peer {
    return this.#node;
  }

  get identity(): Identity {
    return this.#route.identity;
  }

  /** Seals `request` again only if it changes nothing, or if the enclave says, under seal, that it did not run. */
  async send(request: Request, signal?: AbortSignal): Promise<Answer> {
    try {
      const frames = await framesOf(request, signal);
      for (let sealings = 1; ; sealings++) {
        const node = await unlessAborted(this.#freshNode(), signal);
        const isLast = sealings === MAX_SEALINGS;
        try {
          const answer = await this.#deliver(request, frames, node, signal);
          const { reply } = answer.frame;
          if (reply.case !== "failure" || !reply.value.isMisdirected || isLast) return answer;
        } catch (error) {
          if (signal?.aborted) throw error;
          node.staleAtMs = 0;
          if (!request.readOnly || isLast) throw error;
        }
        node.staleAtMs = 0;
      }
    } catch (error) {
      request.input?.stop();
      throw error;
    }
  }

  async close(): Promise<void> {
    this.#closing.abort();
    for (const delivery of this.#deliveries) delivery.fail(closedError);
    await this.#attesting?.catch(() => undefined);
    this.identity.checkpoints.save();
  }

  async #deliver(request: Request, frames: Uint8Array[], node: Node, signal: AbortSignal | undefined): Promise<Answer> {
    const { key, checkpoints } = this.identity;
    const presented = checkpoints.recall(node);
    const sender = { key, realm: node.attestation.realm, checkpoints: presented };
    const { envelope, replyKey } = await sealRequest(node.nodeKey, frames, sender);
    if (this.#closing.signal.aborted) throw closedError(false);
    if (signal?.aborted) throw abortError(signal, false);

    const post = (reading: AbortSignal) => this.#route.endpoint.post(envelope, reading);
    const delivery = new Delivery(request, replyKey, post, signal);
    this.#deliveries.add(delivery);
    void delivery.ended.then(() => this.#deliveries.delete(delivery));
    const answer = await delivery.answer;
    // A failure of the whole envelope may be that of a checkpoint.
    if (answer.frame.id === 0) return answer;
    const keep = checkpoints.keeperAfter(presented, delivery.deletedStateIds);
    const keepAll = () => delivery.checkpoints.forEach((told) => keep(told));
    keepAll();
    // A stream may go on to change state.
    if (answer.frame.reply.case === "streamStart") void delivery.ended.then(keepAll);
    return answer;
  }

  async #freshNode(): Promise<Node> {
    const { signal } = this.#closing;
    if (signal.aborted) throw closedError(false);
    if (Date.now() < this.#node.staleAtMs) return this.#node;
    this.#attesting ??= attestPatiently(this.#route, this.#node, signal).finally(() => (this.#attesting = undefined));
    return (this.#node = await this.#attesting.catch((error: unknown) => {
      throw signal.aborted ? closedError(false) : error;
    }));
  }
}

async function attestPatiently(route: Route, previous: Node | undefined, signal: AbortSignal): Promise<Node> {
  for (const delayMs of RETRY_DELAYS_MS) {
    try {
      return await attest(route, previous, signal);
    } catch (error) {
      // A host that was never there is more likely a wrong address than a restart.
      if (!(error instanceof TransportError) || (error.kind === "absent" && !previous)) throw error;
      await pause(delayMs, signal);
    }
  }
  return attest(route, previous, signal);
}

async function attest({ endpoint, policy, identity }: Route, previous: Node | undefined, signal: AbortSignal) {
  const peer = formatAddress(endpoint.address);
  const nonce = crypto.getRandomValues(new Uint8Array(32));
  const evidence = await withTimeout(ATTEST_TIMEOUT_MS, signal, (limited) =>
    endpoint.getEvidence(nonce, limited).catch((cause: unknown) => {
      if (!limited.aborted) throw cause;
      const message = `${peer} did not attest within ${ATTEST_TIMEOUT_MS / 1000} s. Check that it leads to a tfaas host.`;
      throw new TfaasError("UNAVAILABLE", message, { cause });
    }),
  );
  const nodeKey = evidence.envelopeKey;
  const exporter = transcript("tfaas/1 node envelope key", nodeKey);
  const enclave = await verifyEvidence(evidence, { nonce, exporter }, policy());
  if (previous) checkSameRealm(previous, enclave);
  identity.checkpoints.checkEpoch(enclave);
  return { ...enclave, peer, nodeKey, staleAtMs: Date.now() + MAX_EVIDENCE_AGE_MS };
}
