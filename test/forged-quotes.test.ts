// Each case is put to the SDK's verifier and to the enclave's, which must give the same verdict in the same words.
import { X509Certificate } from "node:crypto";
import { Extension, KeyUsageFlags } from "@peculiar/x509";
import { QuoteVerifier } from "@phala/dcap-qvl";
import { verifyQuote } from "../sdk/index.js";
import { certify, daysFromNow } from "./support/certificates.js";
import {
  forgeCollateral,
  platformLevel,
  qeLevel,
  TCB_DATE,
  type CollateralOptions,
} from "./support/forged-collateral.js";
import * as forged from "./support/forged-quote.js";
import { agreedVerdict, expectAllRefused, flippedBits, type Specimen } from "./support/verifiers.js";

// No test has Intel's key, so each puts its own root in Intel's place.
jest.mock("../sdk/attestation/intel-root.js", () => ({ INTEL_ROOT: "" }));
const intel = jest.requireMock("../sdk/attestation/intel-root.js");

const { SVN } = forged;
const stranger = (name: string) => certify(name, { ca: true });
const critical = new Extension("1.2.3.4", true, Uint8Array.of(5, 0));

type Options = CollateralOptions & forged.QuoteOptions;
type Fault = Options | ((chain: forged.Chain) => Options | Promise<Options>);

async function forge(fault: Fault = {}, certificates?: forged.ChainOptions) {
  const chain = await forged.makeChain(certificates);
  const options = typeof fault === "function" ? await fault(chain) : fault;
  intel.INTEL_ROOT = chain.fingerprint;
  const [quote, collateral] = [await forged.forgeQuote(chain, options), await forgeCollateral(chain, options)];
  return { quote, collateral, at: daysFromNow(0), chain };
}

const causeOf = async (specimen: Specimen | Promise<Specimen>) => (await agreedVerdict(await specimen)).refused;

it.each([3, 4] as const)(
  "accepts a quote of version %i, so each refusal below is for its own reason",
  async (version) => {
    expect(await agreedVerdict(await forge({ version, committed: Buffer.from("abc") }))).toEqual({
      mrenclave: forged.FORGED_MEASUREMENT,
      mrsigner: forged.FORGED_SIGNER,
      isvProdId: 1,
      isvSvn: SVN,
      reportData: "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad".padEnd(128, "0"),
      tcbStatus: "UpToDate",
      advisoryIds: [],
      tcbDate: TCB_DATE,
      tcbEvaluationDataNumber: 20,
    });
  },
);

describe("a quote", () => {
  it.each([
    [0, 0x04, "the quote has version 7, not 3 or 4"],
    [2, 0x01, "the quote is not signed with ECDSA P-256"],
    [4, 0x81, "the quote is from TDX, not SGX"],
    [4, 0x01, "the quote is from an unknown kind of hardware, not SGX"],
    [20, 0x01, "the quote's signature is wrong"],
    [48 + 64, 0x01, "the quote's signature is wrong"],
    [436, 0x01, "the quote's signature is wrong"],
    [500, 0x01, "the quoting enclave does not vouch for the key that signed the quote"],
    [564 + 64, 0x01, "the quoting enclave's report is not signed by the platform's key"],
    [1014, 0x01, "the quoting enclave does not vouch for the key that signed the quote"],
    [1046, 0x01, "the quote carries no certificate chain"],
  ])("is refused with byte %i changed by %i: %s", async (offset, bits, cause) => {
    const specimen = await forge();
    specimen.quote[offset] ^= bits;
    expect(await causeOf(specimen)).toBe(cause);
  });

  it.each([3, 4] as const)("of version %i is refused at any other length", async (version) => {
    const good = await forge({ version });
    for (const length of [0, 47, 48, 431, 435, 500, 1013, 1050, good.quote.length - 1]) {
      expect(await causeOf({ ...good, quote: good.quote.subarray(0, length) })).toBe("the quote is cut short");
    }
    const longer = { ...good, quote: Buffer.concat([good.quote, Buffer.alloc(1)]) };
    expect(await causeOf(longer)).toBe("the quote has bytes past its end");
  });

  it.each([{ debug: true }, { debugQe: true }])("is refused with %j", async (fault) => {
    expect(await causeOf(forge(fault))).toMatch("debug enclave");
  });

  it("is refused under any root but the pinned one", async () => {
    const specimen = await forge();
    await forge();
    await expectAllRefused(new Map([["another root", specimen]]));
  });

  it("is refused with a bit flipped in any signed part, also just after the true one was accepted", async () => {
    const good = await forge();
    expect(await causeOf(good)).toBeUndefined();
    await expectAllRefused(flippedBits(good, 31));
  });
});

describe("certificates", () => {
  const { keyCertSign, cRLSign, keyAgreement } = KeyUsageFlags;

  it.each<[string, forged.ChainOptions]>([
    ["the PCK CA is not a certificate authority", { ca: { ca: false, pathLength: undefined } }],
    ["the root certificate is not a certificate authority", { root: { ca: false, pathLength: undefined } }],
    ["the PCK CA may not sign certificates", { ca: { usage: cRLSign } }],
    ["the PCK CRL's signer may not sign CRLs", { ca: { usage: keyCertSign } }],
    ["the root certificate may not sign CRLs", { root: { usage: keyCertSign } }],
    ["the root certificate may have no authority below it", { root: { pathLength: 0 } }],
    ["the PCK CA is its own issuer", { ca: { name: "Root" } }],
    ["the PCK CA has an unknown critical extension", { ca: { extensions: [critical] } }],
    ["the TCB info's signer has an unknown critical extension", { signer: { extensions: [critical] } }],
    ["the PCK certificate may not sign data", { pck: { usage: keyAgreement } }],
    ["the PCK certificate may not sign data", { pck: { ca: true } }],
    ["the TCB info's signer may not sign data", { signer: { ca: true } }],
    ["the TCB info's signer is not for TCB signing", { signer: { name: "Newsletter" } }],
    ["the PCK certificate's SGX extension is malformed", { pck: { extensions: [] } }],
    ["the PCK certificate's SGX extension is malformed", { pck: { extensions: [forged.sgxExtension(16)] } }],
  ])("are refused when %s", async (cause, options) => {
    expect(await causeOf(forge({}, options))).toBe(cause);
  });

  it.each([
    ["pck", "Authority", "the PCK certificate is not signed by the PCK CA"],
    ["ca", "Root", "the PCK CA is not signed by the root certificate"],
    ["signer", "Root", "the TCB info's signer is not signed by the root certificate"],
  ])("are refused when %s is from a stranger named %s", async (role, name, cause) => {
    expect(await causeOf(forge({}, { [role]: { issuer: await stranger(name) } }))).toBe(cause);
  });

  it("are refused with their signature in another encoding", async () => {
    const respelt = forge(({ pck, ca, root }) => {
      const der = Buffer.from(new X509Certificate(ca.pem).raw);
      // After the algorithm come a BIT STRING, a SEQUENCE and an INTEGER, which becomes an ENUMERATED.
      der[der.lastIndexOf("2a8648ce3d040302", undefined, "hex") + 13] = 0x0a;
      return { certificates: [pck, { ...ca, pem: new X509Certificate(der).toString() }, root] };
    });
    await expectAllRefused(new Map([["an ENUMERATED", await respelt]]));
  });

  it("are refused in a chain of another shape", async () => {
    const short = forge(({ pck, root }) => ({ certificates: [pck, root] }));
    expect(await causeOf(short)).toBe("the quote's certificate chain has length 2, not 3");
  });
});

describe("collateral", () => {
  it.each<[string, Fault]>([
    ["the PCK certificate is revoked", ({ pck }) => ({ pckCrl: { revoked: [pck] } })],
    ["the PCK CA is revoked", ({ ca }) => ({ rootCrl: { revoked: [ca] } })],
    ["the root certificate is revoked", ({ root }) => ({ rootCrl: { revoked: [root] } })],
    ["the TCB info's signer is revoked", ({ signer }) => ({ rootCrl: { revoked: [signer] } })],
    [
      "the root CA CRL is not signed by the root certificate",
      async () => ({ rootCrl: { issuer: await stranger("Root") } }),
    ],
    [
      "the PCK CRL is not signed by the PCK CRL's signer",
      async () => ({ pckCrl: { issuer: await stranger("Authority") } }),
    ],
    [
      "the PCK CRL is not signed by the PCK CRL's signer",
      ({ ca }) => ({ pckCrl: { issuer: { ...ca, name: "Other" } } }),
    ],
    [
      "the PCK CRL is that of another authority",
      async ({ root }) => {
        const issuer = await certify("Authority", { issuer: root, ca: true });
        return { pckCrl: { issuer }, pckCrlSigners: [issuer, root] };
      },
    ],
    ["the PCK CRL has an unknown critical extension", { pckCrl: { extensions: [critical] } }],
    ["the PCK CRL has an unknown critical extension", { pckCrl: { entryExtensions: [critical] } }],
    [
      "the TCB info's issuer chain has length 3, not 2",
      ({ pck, ca, root }) => ({ tcbInfo: { signers: [pck, ca, root] } }),
    ],
    [
      "the TCB info's signer is not signed by the root certificate",
      ({ pck, root }) => ({ tcbInfo: { signers: [pck, root] } }),
    ],
    [
      "the QE identity is under another root",
      async () => {
        const { signer, root } = await forged.makeChain();
        return { qeIdentity: { signers: [signer, root] } };
      },
    ],
    [
      "the TCB info's signature is wrong",
      ({ signer, pck, root }) => ({ tcbInfo: { signers: [{ ...pck, pem: signer.pem }, root] } }),
    ],
    [
      "the QE identity's signature is wrong",
      ({ signer, pck, root }) => ({ qeIdentity: { signers: [{ ...pck, pem: signer.pem }, root] } }),
    ],
    ["the TCB info is for another platform", { tcbInfo: { fmspc: "00606A000000" } }],
    ["the TCB info is for another platform", { tcbInfo: { pceId: "0001" } }],
    ["the TCB info is not for SGX in version 3", { tcbInfo: { id: "TDX" } }],
    ["the TCB info is not for SGX in version 3", { tcbInfo: { version: 2 } }],
    ["the TCB info is not for SGX in version 3", { tcbInfo: { tcbType: 1 } }],
    ["the QE identity is not for SGX in version 2", { qeIdentity: { id: "TD_QE" } }],
    ["the QE identity is not for SGX in version 2", { qeIdentity: { version: 3 } }],
    ["the TCB info is malformed", { tcbInfo: { nextUpdate: "infinite-future" } }],
    ["the TCB info is malformed", { tcbInfo: { tcbLevels: 7 } }],
    ["the TCB info is malformed", { tcbInfo: { tcbLevels: [qeLevel("UpToDate")] } }],
    ["the quoting enclave's MRSIGNER is not", { qeIdentity: { mrsigner: "00".repeat(32) } }],
    ["the quoting enclave's ISVPRODID is not", { qeIdentity: { isvprodid: 2 } }],
    ["the quoting enclave's MISCSELECT is not", { qeIdentity: { miscselectMask: "FFFFFFFF" } }],
    ["the quoting enclave's ATTRIBUTES is not", { qeIdentity: { attributes: "11".padEnd(32, "0") } }],
    ["the quoting enclave's ATTRIBUTES is not", { qeIdentity: { attributes: "", attributesMask: "" } }],
  ])("is refused when %s", async (cause, fault) => {
    expect(await causeOf(forge(fault))).toMatch(cause);
  });

  it("revokes a serial number only of the CRL's own issuer", async () => {
    const crossed = forge(({ pck, ca }) => ({ rootCrl: { revoked: [pck] }, pckCrl: { revoked: [ca] } }));
    expect(await causeOf(crossed)).toBeUndefined();
  });
});

describe("dates", () => {
  it.each([
    ["root", "the root certificate"],
    ["ca", "the PCK CA"],
    ["pck", "the PCK certificate"],
    ["signer", "the TCB info's signer"],
    ["rootCrl", "the root CA CRL"],
    ["pckCrl", "the PCK CRL"],
    ["tcbInfo", "the TCB info"],
    ["qeIdentity", "the QE identity"],
  ])("bind %s, also once it has been accepted", async (part, item) => {
    const brief = { [part]: { days: [-0.1, 0.1] } };
    const good = await forge(brief, brief);
    expect(await causeOf(good)).toBeUndefined();
    expect(await causeOf({ ...good, at: daysFromNow(0.2) })).toMatch(`${item} expired on 20`);
    expect(await causeOf({ ...good, at: daysFromNow(-0.2) })).toMatch(`${item} is not valid until 20`);
  });

  it("count to the second", async () => {
    const good = await forge({ tcbInfo: { days: [-0.1, 0.1] } });
    const end = new Date(JSON.parse(good.collateral.tcb_info).nextUpdate);
    expect(await causeOf({ ...good, at: end })).toBeUndefined();
    const cause = await causeOf({ ...good, at: new Date(end.getTime() + 1000) });
    expect(cause).toBe(`the TCB info expired on ${end.toISOString().replace(".000", "")}`);
  });
});

describe("the TCB status", () => {
  const judge = (platform: object[], qe: object[] = [qeLevel("UpToDate")]) =>
    forge({ tcbInfo: { tcbLevels: platform }, qeIdentity: { tcbLevels: qe } });
  const statusOf = async (...levels: Parameters<typeof judge>) =>
    (await agreedVerdict(await judge(...levels))).tcbStatus;

  it.each([0, 15, 16])("is that of a lower level if the platform falls short in number %i alone", async (index) => {
    const levels = [platformLevel("UpToDate", { svns: { [index]: SVN + 1 } }), platformLevel("OutOfDate")];
    expect(await statusOf(levels)).toBe("OutOfDate");
  });

  it("is that of the highest level reached, in whatever order they are listed", async () => {
    const lower = [platformLevel("OutOfDate", { svns: { 0: SVN - 1 } }), platformLevel("Revoked", { svns: { 0: 9 } })];
    const levels = [lower[0], platformLevel("ConfigurationNeeded", { svns: { 1: 0, 16: 0 } }), lower[1]];
    const qe = [qeLevel("Revoked", { isvsvn: 9 }), qeLevel("UpToDate", { isvsvn: 10 })];
    expect(await statusOf(levels, qe)).toBe("ConfigurationNeeded");
  });

  it.each([
    ["UpToDate", "OutOfDate"],
    ["SWHardeningNeeded", "OutOfDate"],
    ["ConfigurationNeeded", "OutOfDateConfigurationNeeded"],
    ["ConfigurationAndSWHardeningNeeded", "OutOfDateConfigurationNeeded"],
    ["OutOfDate", "OutOfDate"],
    ["OutOfDateConfigurationNeeded", "OutOfDateConfigurationNeeded"],
  ])("%s becomes %s with an outdated quoting enclave", async (status, combined) => {
    expect(await statusOf([platformLevel(status)])).toBe(status);
    const specimen = await judge(
      [platformLevel(status)],
      [qeLevel("UpToDate", { isvsvn: SVN + 1 }), qeLevel("OutOfDate")],
    );
    expect((await agreedVerdict(specimen)).tcbStatus).toBe(combined);
  });

  it("comes with the advisories of both levels, and the older date and evaluation", async () => {
    const tcbDate = "2021-11-10T00:00:00Z";
    const specimen = await forge({
      tcbInfo: { tcbLevels: [platformLevel("OutOfDate", { advisoryIDs: ["B", "A"] })] },
      qeIdentity: {
        tcbLevels: [qeLevel("OutOfDate", { advisoryIDs: ["A", "C"], tcbDate })],
        tcbEvaluationDataNumber: 19,
      },
    });
    const verdict = await agreedVerdict(specimen);
    expect(verdict).toMatchObject({ advisoryIds: ["B", "A", "C"], tcbDate, tcbEvaluationDataNumber: 19 });

    const peer = QuoteVerifier.newWithRootCa(new X509Certificate(specimen.chain.root.pem).raw);
    const { status, advisory_ids } = peer.verify(specimen.quote, specimen.collateral, Date.now() / 1000);
    expect([status, advisory_ids]).toEqual([verdict.tcbStatus, verdict.advisoryIds]);
  });

  it.each([
    ["the platform's TCB status is Revoked", platformLevel("Revoked"), qeLevel("UpToDate")],
    ["the quoting enclave's TCB status is Revoked", platformLevel("UpToDate"), qeLevel("Revoked")],
    ["the platform's TCB status is unknown", platformLevel("constructor"), qeLevel("UpToDate")],
    [
      "the platform is older than every known TCB level",
      platformLevel("UpToDate", { svns: [255] }),
      qeLevel("UpToDate"),
    ],
    [
      "the quoting enclave is older than every known TCB level",
      platformLevel("UpToDate"),
      qeLevel("UpToDate", { isvsvn: 255 }),
    ],
  ])("is refused, whatever is accepted, when %s", async (cause, platform, qe) => {
    expect(await causeOf(judge([platform], [qe]))).toBe(cause);
  });

  it("must be UpToDate unless the caller accepts it", async () => {
    const { quote, collateral } = await judge([platformLevel("OutOfDate", { advisoryIDs: ["INTEL-SA-00828"] })]);
    await expect(verifyQuote(quote, collateral, { acceptTcb: ["SWHardeningNeeded"] })).rejects.toMatchObject({
      code: "ATTESTATION_FAILED",
      message: expect.stringMatching(/status is OutOfDate \(INTEL-SA-00828\).*--accept-tcb OutOfDate/),
    });
  });
});

it.each<[string, object]>([
  ["at must be a valid Date", { at: new Date("soon") }],
  ["at must be a valid Date", { at: "2026-12-01" }],
  ['no option "root"', { root: "" }],
  ['"Revoked" is never accepted', { acceptTcb: ["Revoked"] }],
  ["acceptTcb must be a list", { acceptTcb: "OutOfDate" }],
])("refuses a wrong option: %s", async (message, options) => {
  const { quote, collateral } = await forge();
  const failure = { code: "BAD_INPUT", message: expect.stringContaining(message) };
  await expect(verifyQuote(quote, collateral, options)).rejects.toMatchObject(failure);
});
