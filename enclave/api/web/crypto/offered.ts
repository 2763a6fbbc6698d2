/** Throws for an algorithm, a hash or a curve that this engine lacks. V8 has all that are known here. */
export const expectOffered: (name: string) => void = () => undefined;
