import type { ByteSource } from "./byte-source.js";
import { type Data, EffectKind, EventKind } from "./protocol.js";

const { emit } = natives;

/** Those that the enclave may still send events for, by id. */
export const exchanges = new Map<number, Exchange>();

/** A call or a fetch: input that comes when it is asked for, and output that leaves a chunk at a time. */
export class Exchange implements ByteSource {
  /** Called once, if the other side goes. */
  onBreak: ((reason: unknown) => void) | undefined;
  #reading: PromiseWithResolvers<Data | undefined> | undefined;
  #writing: PromiseWithResolvers<undefined> | undefined;
  #isInputEnded = false;
  #failure: { reason: unknown } | undefined;

  constructor(readonly id: number) {
    exchanges.set(id, this);
  }

  get hasFailed(): boolean {
    return this.#failure !== undefined;
  }

  read(): Promise<Uint8Array | undefined> | undefined {
    return this.#ask(EffectKind.Read, 0, "") as Promise<Uint8Array | undefined> | undefined;
  }

  /** The rest, which is buffered outside the function's memory until it is whole. It is text only if it is UTF-8. */
  async readWhole(prefersText: boolean, likelyLength: number): Promise<Data> {
    return (await this.#ask(EffectKind.ReadAll, likelyLength, prefersText ? "text" : "")) ?? new Uint8Array();
  }

  /** Gives up the input. */
  cancel(): void {
    this.#takeInput(undefined, true);
  }

  /** Resolves when there is room for another chunk. */
  write(chunk: Data): Promise<undefined> {
    if (this.#failure) throw this.#failure.reason;
    emit(EffectKind.Write, this.id, 0, "", chunk);
    return (this.#writing = Promise.withResolvers()).promise;
  }

  onEvent(kind: EventKind, number: number, _text: string, data: Data): void {
    if (kind === EventKind.Room) this.#writing?.resolve(undefined);
    if (kind === EventKind.Input) this.#takeInput(data.length > 0 ? data : undefined, number === 1);
  }

  /** Reads and writes, now and later, reject with the reason. */
  protected break(reason: unknown): void {
    if (this.#failure) return;
    this.#failure = { reason };
    this.#reading?.reject(reason);
    this.#writing?.reject(reason);
    this.onBreak?.(reason);
  }

  #ask(kind: EffectKind, number: number, text: string): Promise<Data | undefined> | undefined {
    if (this.#isInputEnded) return undefined;
    if (this.#failure) throw this.#failure.reason;
    if (!this.#reading) emit(kind, this.id, number, text);
    return (this.#reading ??= Promise.withResolvers()).promise;
  }

  #takeInput(chunk: Data | undefined, isLast: boolean): void {
    this.#isInputEnded ||= isLast;
    this.#reading?.resolve(chunk);
    this.#reading = undefined;
  }
}
