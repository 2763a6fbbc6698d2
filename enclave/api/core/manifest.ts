export interface Manifest {
  name: string;
  memoryMb: number;
  timeoutMs: number;
  vars: Record<string, string>;
}

/** The function's config. There is none while the snapshot is being made. */
export function readManifest(): Manifest {
  const [name, memoryMb, timeoutMs, ...vars] = natives.readManifest();
  return { name, memoryMb, timeoutMs, vars: Object.fromEntries(vars) };
}

/** A new object with the function's vars and secrets. */
export function readEnvironment(): Record<string, string> {
  return { ...readManifest().vars, ...Object.fromEntries(natives.readSecrets()) };
}

let secrets: Readonly<Record<string, string>> | undefined;

/** It has no prototype, so that no name but a secret's has a value. */
export function readSecrets(): Readonly<Record<string, string>> {
  return (secrets ??= Object.freeze({ __proto__: null as never, ...Object.fromEntries(natives.readSecrets()) }));
}
