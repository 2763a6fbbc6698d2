import { TfaasError } from "../errors.js";

const ENGINES = ["v8", "lean"] as const;

export type Engine = (typeof ENGINES)[number];

export function parseEngine(text: string): Engine {
  const engine = ENGINES.find((engine) => engine === text);
  if (engine) return engine;
  throw new TfaasError("BAD_INPUT", `There is no engine ${JSON.stringify(text)}. Use "v8" or "lean".`);
}

/** The engine that `TFAAS_ENGINE` names for new data folders, if it does. */
export function engineOfEnvironment(): Engine | undefined {
  const text = process.env["TFAAS_ENGINE"];
  return text ? parseEngine(text) : undefined;
}
