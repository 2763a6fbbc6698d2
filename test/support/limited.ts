/** A function that runs `body`, unless its input is true. */
export const limited = (config: object, body: string): string =>
  `export const config = ${JSON.stringify(config)};\nexport default async (ok) => { if (ok) return "ok"; ${body} };`;
