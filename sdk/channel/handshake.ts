import { checkSameRealm } from "../attestation/continuity.js";
import { verifyEvidence, type VerifiedEnclave } from "../attestation/evidence.js";
import type { TrustPolicy } from "../attestation/policy.js";
import { TfaasError } from "../errors.js";
import type { ProviderKey } from "../protocol/provider-key.js";
import { expectReply } from "../protocol/replies.js";
import { formatAddress, type Address } from "./address.js";
import { withTimeout } from "./cancellation.js";
import type { Checkpoints } from "./checkpoints.js";
import { Connection } from "./connection.js";
import { dial, exporterOf } from "./dial.js";
import { proofOf, type Binding } from "./proof.js";

const HANDSHAKE_TIMEOUT_MS = 10_000;

/** Where to connect, and what to accept there. */
export interface Destination {
  address: Address;
  policy: TrustPolicy;
}

/** A connection to a verified enclave, which knows the provider if there is one. */
export interface Channel extends VerifiedEnclave {
  connection: Connection;
  /** `host:port` */
  peer: string;
}

export interface HandshakeOptions {
  key: ProviderKey | undefined;
  checkpoints: Checkpoints;
  /** On reconnecting: the enclave whose realm the new one must share. */
  previous: Channel | undefined;
  signal: AbortSignal;
}

export function openChannel(destination: Destination, options: HandshakeOptions): Promise<Channel> {
  return withTimeout(HANDSHAKE_TIMEOUT_MS, options.signal, async (signal) => {
    try {
      return await shakeHands(destination, { ...options, signal });
    } catch (cause) {
      if (!signal.aborted || options.signal.aborted) throw cause;
      const peer = formatAddress(destination.address);
      const message = `${peer} did not attest within ${HANDSHAKE_TIMEOUT_MS / 1000} s. Check that it is a tfaas host.`;
      throw new TfaasError("UNAVAILABLE", message, { cause });
    }
  });
}

async function shakeHands({ address, policy }: Destination, options: HandshakeOptions): Promise<Channel> {
  const { key, checkpoints, previous, signal } = options;
  const peer = formatAddress(address);
  const socket = await dial(address, signal);
  const connection = new Connection(socket, peer);
  try {
    const binding = { nonce: crypto.getRandomValues(new Uint8Array(32)), exporter: exporterOf(socket) };
    const attest = { case: "attest", value: { nonce: binding.nonce } } as const;
    const evidence = expectReply(await connection.send({ message: attest, readOnly: true }, signal), "evidence");
    const enclave = await verifyEvidence(evidence, binding, policy);
    if (previous) checkSameRealm(previous, enclave);
    checkpoints.checkEpoch(enclave);

    // Only now may the peer learn who is calling.
    await Promise.all([
      checkpoints.follow(connection, enclave, signal),
      key && proveKey(connection, key, { realm: enclave.attestation.realm, exporter: binding.exporter }, signal),
    ]);
    return { ...enclave, connection, peer };
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

/** Makes the connection this provider's. */
export async function proveKey(
  connection: Connection,
  key: ProviderKey,
  binding: Binding,
  signal: AbortSignal,
): Promise<void> {
  const message = await proofOf(key, binding);
  expectReply(await connection.send({ message, readOnly: true }, signal), "done");
}
