// Evidence written independently of the enclave's, so that a test can make exactly one thing wrong with it.
import { create, toBinary, type MessageInitShape } from "@bufbuild/protobuf";
import { ClaimsSchema, EvidenceSchema, type Evidence } from "../../generated/tfaas/attestation_pb.js";
import { parseCollateral } from "../../sdk/attestation/collateral.js";
import type { ChannelBinding } from "../../sdk/attestation/evidence.js";
import { transcript } from "../../sdk/protocol/crypto.js";
import { makeSigner } from "./certificates.js";
import { forgeCollateral, type CollateralOptions } from "./forged-collateral.js";
import { forgeQuote, type Chain } from "./forged-quote.js";

export { FORGED_MEASUREMENT, makeChain } from "./forged-quote.js";

export interface Forgery {
  chain: Chain;
  debug?: boolean;
  measurement?: string;
  collateral?: CollateralOptions;
  claims?: MessageInitShape<typeof ClaimsSchema>;
}

export async function forgeEvidence({ nonce, exporter }: ChannelBinding, forgery: Forgery): Promise<Evidence> {
  const node = await makeSigner();
  const fields = {
    formatVersion: 1,
    nodeKey: node.publicKey,
    realm: "1".repeat(32),
    epoch: 1,
    mode: "emulated",
    engine: "v8",
  };
  const claims = toBinary(ClaimsSchema, create(ClaimsSchema, { ...fields, ...forgery.claims }));
  return create(EvidenceSchema, {
    quote: await forgeQuote(forgery.chain, {
      committed: transcript("tfaas/1 claims", claims),
      debug: forgery.debug,
      measurement: forgery.measurement,
    }),
    collateral: parseCollateral(await forgeCollateral(forgery.chain, forgery.collateral)),
    claims,
    channelSignature: await node.sign(transcript("tfaas/1 channel binding", nonce, exporter)),
  });
}
