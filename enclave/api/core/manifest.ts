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
