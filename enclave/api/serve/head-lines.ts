// A head crosses into and out of the isolate as lines: two of its own, then each header's name and value.
export type HeaderPair = [name: string, value: string];

export interface Head {
  /** A request's method and target, or a response's status and reason. */
  first: string;
  second: string;
  headerLines: string;
}

export function parseHead(lines: string): Head {
  const firstEnd = lines.indexOf("\n");
  const secondEnd = lines.indexOf("\n", firstEnd + 1);
  return {
    first: lines.slice(0, firstEnd),
    second: lines.slice(firstEnd + 1, secondEnd),
    headerLines: lines.slice(secondEnd + 1),
  };
}

export function parseHeaders(headerLines: string): HeaderPair[] {
  const lines = headerLines.split("\n");
  const pairs: HeaderPair[] = [];
  for (let i = 0; i + 1 < lines.length; i += 2) pairs.push([lines[i] ?? "", lines[i + 1] ?? ""]);
  return pairs;
}

/** Looks at no more of the lines than it must. */
export function findHeader(headerLines: string, name: string): string | undefined {
  for (let start = 0; start < headerLines.length;) {
    const nameEnd = headerLines.indexOf("\n", start);
    const valueEnd = headerLines.indexOf("\n", nameEnd + 1);
    if (nameEnd - start === name.length && headerLines.startsWith(name, start)) {
      return headerLines.slice(nameEnd + 1, valueEnd);
    }
    start = valueEnd + 1;
  }
  return undefined;
}

export function toHeaderLines(pairs: readonly HeaderPair[]): string {
  let lines = "";
  for (const [name, value] of pairs) lines += `${name}\n${value}\n`;
  return lines;
}
