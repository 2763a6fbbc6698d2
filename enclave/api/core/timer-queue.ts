export interface Queued {
  dueMs: number;
  /** Breaks ties, so that timers for the same moment run in the order in which they were set. */
  order: number;
  /** Its place in the queue, or -1. */
  index: number;
}

/** A binary heap from which any item can be removed. */
export class TimerQueue<T extends Queued> {
  readonly #items: T[] = [];

  get first(): T | undefined {
    return this.#items[0];
  }

  filter(test: (item: T) => boolean): T[] {
    return this.#items.filter(test);
  }

  add(item: T): void {
    this.#settle(item, this.#items.length);
  }

  remove(item: T): void {
    if (item.index < 0) return;
    const last = this.#items.pop();
    if (last && last !== item) this.#settle(last, item.index);
    item.index = -1;
  }

  // Moves a hole up or down until `item` fits in it.
  #settle(item: T, hole: number): void {
    const items = this.#items;
    for (;;) {
      const parent = hole > 0 ? items[(hole - 1) >> 1] : undefined;
      const left = items[2 * hole + 1];
      const right = items[2 * hole + 2];
      const child = left && right && isBefore(right, left) ? right : left;
      const mover = parent && isBefore(item, parent) ? parent : child && isBefore(child, item) ? child : undefined;
      if (!mover) break;
      items[hole] = mover;
      [mover.index, hole] = [hole, mover.index];
    }
    items[hole] = item;
    item.index = hole;
  }
}

function isBefore(a: Queued, b: Queued): boolean {
  return a.dueMs < b.dueMs || (a.dueMs === b.dueMs && a.order < b.order);
}
