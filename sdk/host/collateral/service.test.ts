import { readFileSync } from "node:fs";
import { join } from "node:path";
import { externalCases } from "../../../test/support/cases.js";
import { CollateralService } from "../../../test/support/collateral-service.js";
import { collateralAsJson } from "../../../test/support/verifiers.js";
import { splitChain } from "../../attestation/chains.js";
import { parseCollateral } from "../../attestation/collateral.js";
import { parseQuote } from "../../attestation/quote.js";
import { parseCertificate } from "../../attestation/x509.js";
import { verifyQuote } from "../../index.js";
import { distributionPointOf, fetchCollateral } from "./service.js";

const { folder, suite } = externalCases("quotes");

suite.each([
  ["phala-sgx", "processor"],
  ["signal-cdsi", "platform"],
])("the real quote %s", (name, ca) => {
  const read = (file: string) => readFileSync(join(folder, name, file));
  const pckChain = () => parseQuote(read("quote.bin")).pckChain;

  it("verifies with Intel's collateral as a PCCS passes it on", async () => {
    const { at, mrenclave, tcbStatus } = JSON.parse(read("expected.json").toString());
    const collateral = collateralAsJson(parseCollateral(JSON.parse(read("collateral.json").toString())));
    const service = Object.assign(await new CollateralService().start(), { collateral, ca });
    const fetched = await fetchCollateral(service.url, pckChain(), AbortSignal.timeout(30_000)).finally(service.close);
    const options = { at: new Date(at), acceptTcb: [tcbStatus] };
    expect(await verifyQuote(read("quote.bin"), fetched, options)).toMatchObject({ mrenclave });
  });

  it("has a root that says where its CRL is", () => {
    const root = parseCertificate(splitChain("the chain", pckChain(), 3)[2]);
    expect(distributionPointOf(root).href).toBe("https://certificates.trustedservices.intel.com/IntelSGXRootCA.der");
  });
});
