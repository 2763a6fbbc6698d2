import { TfaasError } from "../errors.js";
import { formatAddress } from "./address.js";
import { openChannel, type Channel, type Destination, type HandshakeOptions } from "./handshake.js";
import { TransportError } from "./transport-error.js";

/**
 * Tries each node once, in order, from the one after the previous channel's. It passes over those that are unavailable.
 * One that fails attestation, or shows a rollback, is an error that no other node makes good.
 */
export async function openAnyChannel(nodes: Destination[], options: HandshakeOptions): Promise<Channel> {
  const first = 1 + nodes.findIndex(({ address }) => formatAddress(address) === options.previous?.peer);
  const failures: TfaasError[] = [];
  for (const node of [...nodes.slice(first), ...nodes.slice(0, first)]) {
    try {
      return await openChannel(node, options);
    } catch (error) {
      const isUnavailable = error instanceof TfaasError && error.code === "UNAVAILABLE";
      if (!isUnavailable || nodes.length === 1 || options.signal.aborted) throw error;
      failures.push(error);
    }
  }
  const wasThere = failures.some((failure) => failure instanceof TransportError && failure.kind !== "absent");
  const reasons = failures.map(({ message }) => `\n  ${message}`).join("");
  throw new TransportError(
    wasThere ? "dropped" : "absent",
    `None of the ${nodes.length} nodes is available:${reasons}`,
  );
}
