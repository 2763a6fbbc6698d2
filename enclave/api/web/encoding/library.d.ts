// The package's own types need the DOM's.
declare module "@kayahr/text-encoding" {
  export class TextDecoder {
    constructor(label: string, options: { fatal: boolean; ignoreBOM: boolean });
    readonly encoding: string;
    decode(bytes: Uint8Array, options: { stream: boolean }): string;
  }
}
