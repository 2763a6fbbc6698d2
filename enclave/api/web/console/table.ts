import { inspect } from "../../node/util/inspect.js";

type Column = [heading: string, cells: (string | undefined)[]];

/** What `console.table` prints. */
export function formatTable(data: object, only: string[] | undefined): string {
  if (!(data instanceof Map || data instanceof Set)) return draw(columnsOf(data, only));
  const values = [...data.values()].map(show);
  const keys: Column[] = data instanceof Map ? [["Key", [...data.keys()].map(show)]] : [];
  return draw([["(iteration index)", Object.keys(values)], ...keys, ["Values", values]]);
}

function columnsOf(data: object, only: string[] | undefined): Column[] {
  const named = new Map<string, string[]>(only?.map((name) => [name, []]));
  const values: string[] = [];
  Object.values(data).forEach((row: unknown, index) => {
    if (typeof row !== "object" || row === null) {
      values[index] = show(row);
      return;
    }
    for (const [name, value] of Object.entries(row)) {
      if (!only && !named.has(name)) named.set(name, []);
      const cells = named.get(name);
      if (cells) cells[index] = show(value);
    }
  });
  const columns: Column[] = [["(index)", Object.keys(data)], ...named];
  return values.length > 0 ? [...columns, ["Values", values]] : columns;
}

function show(value: unknown): string {
  const isWide = typeof value === "object" && value !== null && !Array.isArray(value) && Object.keys(value).length > 2;
  return inspect(value, { depth: isWide ? -1 : 0, maxArrayLength: 3, breakLength: Infinity });
}

function draw(columns: Column[]): string {
  const widths = columns.map(([heading, cells]) =>
    cells.reduce((width, cell) => Math.max(width, cell?.length ?? 0), heading.length),
  );
  const rule = (joint: string) => widths.map((width) => "─".repeat(width + 2)).join(joint);
  const line = (cellOf: (column: Column) => string | undefined) =>
    `│ ${columns.map((column, index) => (cellOf(column) ?? "").padEnd(widths[index] ?? 0)).join(" │ ")} │`;
  const rows = (columns[0]?.[1] ?? []).map((_, row) => line(([, cells]) => cells[row]));
  return [`┌${rule("┬")}┐`, line(([heading]) => heading), `├${rule("┼")}┤`, ...rows, `└${rule("┴")}┘`].join("\n");
}
