/** Runs `work` once the code that is running now has ended, so that all which that sends can share one write. */
export function afterThisTick(work: () => void): void {
  // Browsers have no `process`.
  const nextTick = (globalThis.process as Partial<Record<"nextTick", typeof afterThisTick>> | undefined)?.nextTick;
  if (!nextTick) setTimeout(work);
  // Jest's fake timers replace it with one that has a `clock`, and would hold back every frame.
  else if ("clock" in nextTick) void Promise.resolve().then(work);
  else nextTick(work);
}
