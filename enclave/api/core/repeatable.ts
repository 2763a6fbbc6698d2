// For a function with `record`: closes the ways in which V8 itself could make two runs of one call differ.
import { seededRandom } from "../serve/seeded-random.js";

export function makeRepeatable(): void {
  // V8's own takes no seed but a flag's, which is one for the whole process.
  Math.random = function random() {
    return seededRandom();
  };
  // The language lets a collection never come, and a context lasts for only one call.
  Object.assign(globalThis, {
    WeakRef: class WeakRef<Target extends WeakKey> extends globalThis.WeakRef<Target> {
      readonly #target: Target;

      constructor(target: Target) {
        super(target);
        this.#target = target;
      }

      override deref(): Target {
        return this.#target;
      }
    },
    FinalizationRegistry: class FinalizationRegistry extends globalThis.FinalizationRegistry<unknown> {
      constructor(cleanup: () => void) {
        super(typeof cleanup === "function" ? () => undefined : cleanup);
      }
    },
  });
}
