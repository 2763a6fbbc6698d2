import { timerGlobals } from "../core/timers.js";

export const { setTimeout, setInterval, setImmediate, queueMicrotask } = timerGlobals;
export const { clearTimeout, clearInterval, clearImmediate } = timerGlobals;
