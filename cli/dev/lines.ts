// What `dev` shows.
import type { TfaasError } from "../../sdk/errors.js";
import { oneLine } from "../output.js";
import { styled, type Text } from "../style.js";
import type { Version } from "./reloader.js";
import type { Served } from "./server.js";

export function servingLine({ number, bundle }: Version, durationMs: number): Text {
  const detail = `(${bundle.hash.slice(0, "sha256:".length + 12)}, ${durationMs} ms)`;
  return [styled("green", `Serving ${bundle.name}, version ${number}`), " ", styled("dim", detail)];
}

export function failureLines({ message }: TfaasError, serving: Version | undefined): Text {
  const state = serving ? `Still serving version ${serving.number}.` : "Nothing is served yet.";
  return [styled("red", "error:"), ` ${message}\n`, styled("yellow", `${state} Save to try again.`)];
}

export function requestLine({ method, path, status, durationMs, error }: Served): Text {
  const outcome = styled(error || (status ?? 0) >= 400 ? "red" : "green", String(status ?? "cancelled"));
  // The rest of a stack, or of a build's error, has been shown already.
  const reason = error ? ` ${error.code}: ${error.message.split("\n", 1).join()}` : "";
  return [`${method} ${oneLine(path)} `, outcome, " ", styled("dim", `(${Math.round(durationMs)} ms)`), reason];
}
