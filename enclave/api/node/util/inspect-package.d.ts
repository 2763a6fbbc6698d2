// In place of the package's own types, which this version of TypeScript rejects.
declare module "node-inspect-extracted" {
  export const inspect: {
    (value: unknown, options?: object): string;
    custom: symbol;
    colors: Record<string, [open: number, close: number] | undefined>;
  };
  export function format(...args: unknown[]): string;
  export function formatWithOptions(options: object, ...args: unknown[]): string;
  export function stripVTControlCharacters(text: string): string;
}
