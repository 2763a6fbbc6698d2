declare module "url/url.js" {
  export class Url {
    search: string | null;
    query: unknown;
    parse(text: string, parsesQuery?: boolean, slashesDenoteHost?: boolean): this;
    format(): string;
  }
  const legacy: {
    Url: typeof Url;
    parse: (text: unknown, parsesQuery?: boolean, slashesDenoteHost?: boolean) => Url;
    format: (url: unknown) => string;
    resolve: (from: string, to: string) => string;
    resolveObject: (from: string, to: string) => Url;
  };
  export default legacy;
}

declare module "punycode/punycode.js" {
  const punycode: { toUnicode: (domain: string) => string };
  export default punycode;
}
