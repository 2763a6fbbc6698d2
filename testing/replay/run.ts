// One call in an emulator's sandbox, which gets only the events that it is given here, and whose effects end here.
import { PassThrough } from "node:stream";
import { create, fromBinary, toBinary, type MessageInitShape } from "@bufbuild/protobuf";
import {
  SandboxEffect_Kind as EffectKind,
  SandboxEffectSchema,
  SandboxEffectsSchema,
  SandboxEvent_Kind as EventKind,
  SandboxEventSchema,
  type SandboxEffect,
} from "../../generated/tfaas/replay_pb.js";
import type { Client } from "../../sdk/client.js";
import { TfaasError } from "../../sdk/errors.js";
import { transcript } from "../../sdk/protocol/crypto.js";
import { digestOf } from "./digest.js";

const NOTHING: Uint8Array = new Uint8Array();
const LIMITS = ["CPU_LIMIT", "MEMORY_LIMIT", "TOO_LARGE"];

/** A fetch, a `ctx.call`, or a request of the state. */
export interface Request {
  effect: SandboxEffect;
  sentAtMs: number;
  /** Of a body that streams. */
  chunks: Uint8Array[];
  /** The further parts of a request of the state. */
  parts: SandboxEffect[];
}

export class Run {
  nowMs = 0;
  /** When its next timer is due. */
  alarmMs: number | undefined;
  isHttp = false;
  /** The effects that make up its answer. */
  readonly answer: SandboxEffect[] = [];
  /** By id, in order. */
  readonly requests = new Map<bigint, Request>();
  /** The exchanges that wait for input, and for room. */
  readonly reading = new Set<bigint>();
  readonly writing = new Set<bigint>();
  /** As in RecordedCall. */
  readonly digests = { output: NOTHING, requests: NOTHING };
  /** The limit that ended it. */
  breach: TfaasError | undefined;
  hasResult = false;
  #lingers = false;
  readonly #events = new PassThrough({ objectMode: true });
  readonly #effects: AsyncGenerator<unknown, void>;

  constructor(client: Client, name: string) {
    this.#effects = client.steer(name, this.#events);
  }

  get isOver(): boolean {
    return this.breach !== undefined || (this.hasResult && !this.#lingers);
  }

  async deliver(fields: MessageInitShape<typeof SandboxEventSchema>): Promise<void> {
    if (this.breach) return;
    const event = create(SandboxEventSchema, fields);
    this.nowMs = Number(event.nowMs);
    if (event.kind === EventKind.REQUEST) this.isHttp = true;
    if (event.kind === EventKind.WAKE) this.alarmMs = undefined;
    if (event.kind === EventKind.INPUT || event.kind === EventKind.ABORT) this.reading.delete(event.id);
    if (event.kind === EventKind.ROOM || event.kind === EventKind.ABORT) this.writing.delete(event.id);
    this.#events.write(toBinary(SandboxEventSchema, event));
    try {
      const { value } = await this.#effects.next();
      for (const effect of fromBinary(SandboxEffectsSchema, value as Uint8Array).effects) this.#follow(effect);
    } catch (error) {
      if (!(error instanceof TfaasError && LIMITS.includes(error.code))) throw error;
      this.breach = error;
    }
  }

  async close(): Promise<void> {
    this.#events.end();
    await this.#effects.return();
  }

  #follow(effect: SandboxEffect): void {
    const { kind, id, number } = effect;
    const isOfCall = id % 2n === 1n;
    if (kind === EffectKind.WAKE_AT) {
      this.alarmMs = number >= 0 ? number : undefined;
    } else if (kind === EffectKind.READ) {
      this.reading.add(id);
    } else if (kind === EffectKind.LINGER || kind === EffectKind.FORGET) {
      if (isOfCall) this.#lingers = kind === EffectKind.LINGER;
      else for (const waiting of [this.reading, this.writing]) waiting.delete(id);
    } else {
      if (kind === EffectKind.WRITE) this.writing.add(id);
      if (isOfCall) this.#answer(effect);
      else this.#send(effect);
    }
  }

  #answer(effect: SandboxEffect): void {
    this.digests.output = extend(this.digests.output, effect);
    this.answer.push(effect);
    this.hasResult ||= effect.kind !== EffectKind.WRITE && effect.kind !== EffectKind.START_STREAM;
  }

  #send(effect: SandboxEffect): void {
    this.digests.requests = extend(this.digests.requests, effect);
    const earlier = this.requests.get(effect.id);
    if (!earlier) this.requests.set(effect.id, { effect, sentAtMs: this.nowMs, chunks: [], parts: [] });
    else if (effect.kind === EffectKind.STATE) earlier.parts.push(effect);
    else earlier.chunks.push(effect.data);
  }
}

function extend(digest: Uint8Array, effect: SandboxEffect): Uint8Array {
  const head = toBinary(SandboxEffectSchema, { ...effect, data: NOTHING });
  const data = digestOf(effect.kind === EffectKind.THROW ? NOTHING : effect.data);
  return digestOf(transcript("tfaas/1 effect", digest, head, data));
}
