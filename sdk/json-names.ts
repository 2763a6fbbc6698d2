import { visit } from "jsonc-parser";
import { TfaasError } from "./errors.js";

/** For valid JSON. `JSON.parse` would drop the first of two members with one name, without a word. */
export function checkNoNameRepeats(source: string, text: string, nextStep: string): void {
  const open: Set<string>[] = [];
  try {
    visit(text, {
      onObjectBegin: () => void open.push(new Set()),
      onObjectEnd: () => void open.pop(),
      onObjectProperty(name, _offset, _length, line) {
        if (!open.at(-1)?.has(name)) return void open.at(-1)?.add(name);
        const problem = `${source} has ${JSON.stringify(name)} twice, the second time at line ${line + 1}`;
        throw new TfaasError("BAD_INPUT", `${problem}. ${nextStep}`);
      },
    });
  } catch (cause) {
    if (cause instanceof TfaasError) throw cause;
    throw new TfaasError("BAD_INPUT", `${source} is nested too deeply. Check that it is the right one.`, { cause });
  }
}
