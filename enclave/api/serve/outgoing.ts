// The ids of the exchanges that a function opens itself, and the limit on how many are open at once.
import { exchanges } from "../core/exchange.js";

// As kMaxOpenFetches in enclave/base/limits.h.
const maxOpen = 256;
const queued: (() => void)[] = [];
let openCount = 0;
let lastId = 0;

export const isOutgoingFull = (): boolean => openCount >= maxOpen;

export function outgoingRoom(): Promise<void> {
  return new Promise((resolve) => queued.push(resolve));
}

/** For a request of the state, which does not count as open. */
export const nextOutgoingId = (): number => (lastId += 2);

export function openOutgoing(): number {
  openCount++;
  return nextOutgoingId();
}

export function closeOutgoing(id: number): void {
  exchanges.delete(id);
  openCount--;
  queued.shift()?.();
}
