/** A time that the wire has in milliseconds since 1970, in ISO 8601. */
export const isoTime = (unixMs: bigint | number): string => new Date(Number(unixMs)).toISOString();
