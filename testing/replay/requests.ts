// Pairs the requests of new code with those that the record has answers to.
import { SandboxEffect_Kind as EffectKind, type SandboxEffect } from "../../generated/tfaas/replay_pb.js";
import { decodeText, equalBytes } from "../../sdk/protocol/bytes.js";
import { linesOf } from "./outcome.js";
import type { Request } from "./run.js";

const STATE_METHODS: Record<string, string> = {
  g: "ctx.kv.get",
  l: "ctx.kv.list",
  s: "ctx.kv.set",
  d: "ctx.kv.delete",
  i: "ctx.kv.increment",
  a: "ctx.lease",
  u: "the end of ctx.lease",
};

export class RequestPairs {
  readonly #unpaired: Request[];
  /** By the recorded one's id. */
  readonly #pairs = new Map<bigint, { recorded: Request; made: Request }>();

  constructor(recorded: readonly Request[]) {
    this.#unpaired = [...recorded];
  }

  /** Takes all that the new code has made so far, in order. Describes the first that has no answer. */
  pair(requests: ReadonlyMap<bigint, Request>): string | undefined {
    for (const made of [...requests.values()].slice(this.#pairs.size)) {
      const index = this.#unpaired.findIndex((recorded) => isSame(recorded, made));
      const [recorded] = index < 0 ? [] : this.#unpaired.splice(index, 1);
      if (!recorded) return `the record cannot answer ${describe(made)}${this.#nearestTo(made)}`;
      this.#pairs.set(recorded.effect.id, { recorded, made });
    }
    return undefined;
  }

  /** The new code's id for a recorded request, and how much later it made it. */
  find(recordedId: bigint): { id: bigint; delayMs: number } | undefined {
    const { recorded, made } = this.#pairs.get(recordedId) ?? {};
    return recorded && made && { id: made.effect.id, delayMs: made.sentAtMs - recorded.sentAtMs };
  }

  /** Once the new code has ended: what it left out, or streamed differently. */
  finalDifference(): string | undefined {
    const bodyOf = ({ chunks }: Request) => Buffer.concat(chunks);
    for (const { recorded, made } of this.#pairs.values()) {
      if (!bodyOf(recorded).equals(bodyOf(made))) return `${describe(made)} streams another body than was recorded`;
    }
    return this.#unpaired[0] && `it does not make ${describe(this.#unpaired[0])}`;
  }

  #nearestTo(made: Request): string {
    const nearest = this.#unpaired.find((recorded) => describe(recorded) === describe(made));
    if (!nearest) return "";
    if (made.effect.kind === EffectKind.INVOKE) return ", which was recorded with another input";
    if (made.effect.kind === EffectKind.STATE) return ", which was recorded with other arguments";
    const targetOf = ({ effect }: Request) => linesOf(effect.text)[4];
    const hasSameHead = equalBytes(nearest.effect.text, made.effect.text);
    const part =
      targetOf(nearest) !== targetOf(made) ? "another query" : hasSameHead ? "another body" : "other headers";
    return `, which was recorded with ${part}`;
  }
}

function isSame(recorded: Request, made: Request): boolean {
  const [a, b] = [partsOf(recorded), partsOf(made)];
  return a.length === b.length && a.every((part, index) => isSamePart(part, b[index]!));
}

/** Less the one that only says how long a transaction took. See enclave/api/state/wire.ts. */
function partsOf({ effect, parts }: Request): SandboxEffect[] {
  return [effect, ...parts.filter((part) => verbOf(part) !== "h")];
}

const verbOf = ({ text }: SandboxEffect): string => String.fromCharCode(text[0] ?? 0);

function isSamePart(a: SandboxEffect, b: SandboxEffect): boolean {
  const hasSameType = a.kind === b.kind && (a.kind === EffectKind.FETCH || a.dataIsText === b.dataIsText);
  return hasSameType && equalBytes(a.text, b.text) && equalBytes(a.data, b.data);
}

/** Without its query, headers and body, which is where secrets usually are. */
function describe({ effect, parts }: Request): string {
  if (effect.kind === EffectKind.STATE) return describeUseOfState(effect, parts);
  const lines = linesOf(effect.text);
  if (effect.kind === EffectKind.INVOKE) return `ctx.call(${JSON.stringify(lines[0])})`;
  const [scheme, host, port, method, target = ""] = lines;
  const authority = port === (scheme === "http:" ? "80" : "443") ? host : `${host}:${port}`;
  return `the fetch ${method} ${scheme}//${authority}${target.split("?", 1)[0]}`;
}

function describeUseOfState(first: SandboxEffect, parts: SandboxEffect[]): string {
  if (parts.some((part) => verbOf(part) === "h")) return "the commit of a transaction";
  const key = decodeText(first.text.subarray(first.text.indexOf(0x20) + 1));
  return `${STATE_METHODS[verbOf(first)] ?? "ctx.kv"}(${JSON.stringify(key)})`;
}
