// Node's own code for these, as a package.
import extracted from "node-inspect-extracted";

interface Inspect {
  (value: unknown, options?: object): string;
  custom: symbol;
  colors: Record<string, [open: number, close: number] | undefined>;
}

export const { inspect, format, formatWithOptions, stripVTControlCharacters } = extracted as unknown as {
  inspect: Inspect;
  format: (...args: unknown[]) => string;
  formatWithOptions: (options: object, ...args: unknown[]) => string;
  stripVTControlCharacters: (text: string) => string;
};
