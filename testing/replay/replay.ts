import type { RecordedCall } from "../../generated/tfaas/replay_pb.js";
import { TfaasError } from "../../sdk/errors.js";
import type { Bundle } from "../../sdk/functions.js";
import { isBytes } from "../../sdk/protocol/bytes.js";
import { formatHash, parseFunctionId } from "../../sdk/protocol/names.js";
import { checkOptionNames } from "../../sdk/protocol/options.js";
import { openChain } from "../../sdk/recording/chain.js";
import { parseFile, type Recording } from "../../sdk/recording/recording.js";
import { digestOf } from "./digest.js";
import { Stage, valueOf, type SecretValues } from "./stage.js";
import { confirm, tryNewCode, wrongSecretsOf, type Verdict, type WrongSecrets } from "./verdict.js";

// Enough to keep the enclave busy while this process reads the effects of others.
const CALLS_AT_ONCE = 4;

/**
 * What to replay, and with what.
 *
 * @example
 * await replay(recording, { code: await bundle("score.ts"), secrets: { BUREAU_KEY: key } });
 */
export interface ReplayOptions {
  /** New code to try against the recorded calls. */
  code?: Bundle | undefined;
  /** Only this call. */
  requestId?: string | undefined;
  /** A record holds no secret's value. Each that is left out here has a stand-in. */
  secrets?: SecretValues | undefined;
}

/**
 * One call's result. Of a call that is the same, it has the outcome only if `requestId` picked it.
 *
 * @example
 * const [first]: ReplayedCall[] = report.calls.filter(({ status }) => status === "different");
 */
export type ReplayedCall = Recording["calls"][number] & Verdict;

/**
 * What a replay found.
 *
 * @example
 * expect(await replay(recording)).toMatchObject({ different: 0, skipped: 0 });
 */
export interface ReplayReport extends Pick<Recording, "id" | "trimmed" | "dropped"> {
  /** How many calls have each status. */
  same: number;
  different: number;
  skipped: number;
  /** The names of those that were not supplied, or that some call had another value of. */
  secrets: WrongSecrets;
  calls: ReplayedCall[];
}

/**
 * Runs recorded calls again in an emulator of its own, with no outside effects, and confirms each output against its
 * hash. With `code`, it then shows where that differs.
 *
 * @example
 * const { different } = await replay(await client.recording("score"), { code: await bundle("score.ts") });
 */
export async function replay(recording: Recording, options: ReplayOptions = {}): Promise<ReplayReport> {
  checkArguments(recording, options);
  const { id, trimmed, dropped } = recording;
  const file = parseFile(recording.bytes);
  const calls = pick((await openChain(file)).calls, recording, options.requestId);
  const bundles = file.bundles.map(({ signedManifest, ...rest }) => ({ ...rest, manifest: signedManifest!.manifest }));

  const session = new Session(id, options);
  try {
    // A build of the same source stands in for a version that the host no longer keeps.
    for (const bundle of [...bundles, ...(options.code ? [options.code] : [])]) await session.replay(bundle, calls);
  } finally {
    await session.close();
  }
  const results = calls.map(({ call, summary }) => ({ ...summary, ...session.verdictOn(call) }));
  const count = (wanted: Verdict["status"]) => results.filter(({ status }) => status === wanted).length;
  const counts = { same: count("same"), different: count("different"), skipped: count("skipped") };
  return { id, ...counts, trimmed, dropped, secrets: session.wrongSecrets(), calls: results };
}

function checkArguments(recording: Recording, options: ReplayOptions): void {
  checkOptionNames("replay()", options, ["code", "requestId", "secrets"], '{ secrets: { API_KEY: "value" } }');
  if (!isBytes((Object(recording) as Partial<Recording>).bytes)) {
    throw new TfaasError("BAD_INPUT", "replay() takes what await client.recording() or await loadRecording() gives.");
  }
  if (options.code !== undefined && !isBytes((Object(options.code) as Partial<Bundle>).manifest)) {
    throw new TfaasError("BAD_INPUT", 'code must be a built function, such as await bundle("score.ts").');
  }
  const [unset] = Object.entries<unknown>(options.secrets ?? {}).find(([, value]) => typeof value !== "string") ?? [];
  if (unset !== undefined) {
    throw new TfaasError("BAD_INPUT", `The secret ${unset} is not a string. Give its value, or leave it out.`);
  }
}

interface Picked {
  call: RecordedCall;
  summary: Recording["calls"][number];
}

function pick(calls: RecordedCall[], recording: Recording, requestId: string | undefined): Picked[] {
  const all = calls.map((call, index) => ({ call, summary: recording.calls[index]! }));
  const picked = all.filter(({ call }) => requestId === undefined || call.requestId === requestId);
  if (requestId === undefined || picked.length > 0) return picked;
  const nextStep = "Check the id. A call that never started is not recorded, and old ones make room for new.";
  throw new TfaasError("NOT_FOUND", `The record has no call with the request id ${requestId}. ${nextStep}`);
}

class Session {
  readonly #id: string;
  readonly #options: ReplayOptions;
  readonly #secrets: SecretValues;
  readonly #old: Stage;
  readonly #new: Stage;
  readonly #verdicts = new Map<RecordedCall, Verdict>();
  readonly #wrong = { missing: new Set<string>(), different: new Set<string>() };
  #isNewCodeShown = false;

  constructor(id: string, options: ReplayOptions) {
    const { name } = parseFunctionId(id, "");
    this.#id = id;
    this.#options = options;
    this.#secrets = options.secrets ?? {};
    this.#old = new Stage(name, this.#secrets);
    this.#new = new Stage(name, this.#secrets);
  }

  /** Those of the calls that ran this version. */
  async replay(bundle: Bundle, calls: Picked[]): Promise<void> {
    const hash = formatHash(digestOf(bundle.manifest));
    const due = calls.filter(({ call, summary }) => summary.hash === hash && this.#isDue(call));
    if (due.length === 0) return;
    await this.#old.show(bundle);
    await this.#showNewCode();
    const queue = due.values();
    const work = async () => {
      for (const { call } of queue) this.#verdicts.set(call, await this.#judge(call));
    };
    await Promise.all(Array.from({ length: CALLS_AT_ONCE }, work));
  }

  verdictOn(call: RecordedCall): Verdict {
    const reason =
      call.events.length === 0 ? "it observed over 1 MiB, too much to record" : "its code is no longer kept";
    return this.#verdicts.get(call) ?? { status: "skipped", reason };
  }

  wrongSecrets(): WrongSecrets {
    return { missing: [...this.#wrong.missing].sort(), different: [...this.#wrong.different].sort() };
  }

  async close(): Promise<void> {
    await Promise.all([this.#old.close(), this.#new.close()]);
  }

  #isDue(call: RecordedCall): boolean {
    return call.events.length > 0 && !this.#verdicts.has(call);
  }

  async #showNewCode(): Promise<void> {
    if (!this.#options.code || this.#isNewCodeShown) return;
    this.#isNewCodeShown = true;
    await this.#new.show(this.#options.code);
    for (const name of this.#new.manifest.secrets) {
      if (valueOf(this.#secrets, name) === undefined) this.#wrong.missing.add(name);
    }
  }

  async #judge(call: RecordedCall): Promise<Verdict> {
    const wrong = wrongSecretsOf(this.#id, call, this.#old.manifest.secrets, this.#secrets);
    for (const name of wrong.missing) this.#wrong.missing.add(name);
    for (const name of wrong.different) this.#wrong.different.add(name);
    const [confirmed, trace] = await confirm(this.#old, call, wrong);
    const verdict = trace && this.#options.code ? await tryNewCode(this.#new, trace, confirmed.recorded!) : confirmed;
    // Outputs can be large, and there can be many.
    if (verdict.status === "same" && this.#options.requestId === undefined) return { status: "same" };
    return verdict.reason === undefined ? verdict : { ...verdict, reason: this.#withoutSecrets(verdict.reason) };
  }

  /** Some APIs take their key in the path. */
  #withoutSecrets(text: string): string {
    const long = Object.entries(this.#secrets).filter(([, value]) => value.length >= 8);
    return long.reduce((hidden, [name, value]) => hidden.replaceAll(value, `<${name}>`), text);
  }
}
