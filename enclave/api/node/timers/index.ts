import { timerGlobals } from "../../core/timers.js";
import { withLazy } from "../define.js";
import promises from "./promises.js";

const { setTimeout, setInterval, setImmediate, clearTimeout, clearInterval, clearImmediate } = timerGlobals;

export default withLazy(
  { setTimeout, setInterval, setImmediate, clearTimeout, clearInterval, clearImmediate },
  { promises: () => promises },
);
