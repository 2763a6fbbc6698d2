// Which modules of enclave/api/ the lean enclave holds. Loading any other there throws an error that names it.
const included = [
  /^bootstrap$/,
  /^core\/(?!repeatable$)/,
  /^serve\/(caller|head-lines|hop|lambda|outgoing|plain-input|pump|scheduled|tag|values)$/,
  /^state\/(?!namespace$)/,
  /^web\/(console|events|performance)\//,
  /^web\/crypto\/(?!algorithms\/(rsa|curve25519)$)/,
  /^web\/http\/convert$/,
  /^web\/encoding\/(decoder|encoder|utf8-decoder)$/,
  /^web\/(base64|buffer-source|dom-exception|quota-exceeded-error|report-error|utf8|v8-globals|webidl)$/,
  /^(node\/util\/inspect|npm\/node-inspect-extracted)$/,
  /^lean\//,
];
const formatterName = "npm/node-inspect-extracted";

/** A file of enclave/api/lean/ takes the place of the one that has the same path outside it, if any. */
export function leanModules(all: Map<string, string>): [name: string, source: string][] {
  const chosen = new Map([...all].filter(([name]) => included.some((pattern) => pattern.test(name))));
  for (const name of all.keys()) {
    const replacement = all.get(`lean/${name}`);
    if (replacement === undefined) continue;
    chosen.set(name, replacement);
    chosen.delete(`lean/${name}`);
  }
  // It takes two of V8's globals for granted, and does well without either.
  const formatter = chosen.get(formatterName)?.replace('["Atomics",', "[");
  chosen.set(formatterName, `const URL = class {};${formatter}`);
  return [...chosen];
}

// With no snapshot, a lean instance runs core/ as it starts, which is most of the time that that takes.

/** Whether a module of core/ waits for its first use, as a plain call needs none of it. */
export const waitsOnLean = (name: string): boolean =>
  /^core\/(describe-thrown|manifest|ops|refusal|rejections|timers)$/.test(name);

/** swc makes an object of getters, and then copies each one to the exports. That object can be the exports. */
export function toLeanCore(commonJs: string): string {
  return commonJs.replace(/function _export\(target, all\) {[^]*?\n}\n_export\(exports, {/, "module.exports = ({");
}
