// Returns its input, so all that a call costs is the platform's own work.
export default function echo(input: unknown): unknown {
  return input;
}
