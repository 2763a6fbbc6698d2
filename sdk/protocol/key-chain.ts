// A provider's id comes from its first key. Each further key has a chain of grants that leads to it from that one.
import type { KeyGrant } from "../../generated/tfaas/manifest_pb.js";
import { equalBytes } from "./bytes.js";
import { transcript, verifySignature } from "./crypto.js";
import { providerIdOf } from "./names.js";
import type { ProviderKey } from "./provider-key.js";

type Granted = Pick<KeyGrant, "publicKey" | "label" | "isDeployOnly">;
type Grant = Granted & Pick<KeyGrant, "granterKey" | "signature">;

export async function grantKey(granter: ProviderKey, key: Granted, realm: string): Promise<Grant> {
  const { publicKey, label, isDeployOnly } = key;
  const signature = await granter.sign(grantTranscript(key, granter.provider, realm));
  return { publicKey, label, isDeployOnly, granterKey: granter.publicKey, signature };
}

/** Whether the key is, or once was, the provider's. */
export async function isKeyOf(
  provider: string,
  { publicKey, keyChain }: { publicKey: Uint8Array; keyChain: readonly Grant[] },
  realm: string,
): Promise<boolean> {
  let key = publicKey;
  for (const [index, grant] of [...keyChain].reverse().entries()) {
    if (!equalBytes(grant.publicKey, key) || (grant.isDeployOnly && index > 0)) return false;
    key = grant.granterKey;
    if (!(await verifySignature(key, grant.signature, grantTranscript(grant, provider, realm)))) return false;
  }
  return (await providerIdOf(key)) === provider;
}

function grantTranscript({ publicKey, label, isDeployOnly }: Granted, provider: string, realm: string): Uint8Array {
  return transcript("tfaas/1 key grant", realm, provider, publicKey, label, isDeployOnly ? "deploy-only" : "full");
}
