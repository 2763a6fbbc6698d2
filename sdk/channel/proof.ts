import { transcript } from "../protocol/crypto.js";
import type { RequestMessage } from "../protocol/frames.js";
import type { ProviderKey } from "../protocol/provider-key.js";

/** What ties a proof to one connection or envelope. */
export interface Binding {
  realm: string;
  exporter: Uint8Array;
}

export async function proofOf(key: ProviderKey, { realm, exporter }: Binding): Promise<RequestMessage> {
  const signature = await key.sign(transcript("tfaas/1 provider proof", realm, exporter));
  return { case: "authenticate", value: { publicKey: key.publicKey, provider: key.provider, signature } };
}
