import type { Verdict } from "./targets.js";

const [width, left, right, top, rowHeight] = [900, 400, 50, 56, 22];
const [least, most] = [0.25, 16];
const colours = { holds: "#0072b2", short: "#d55e00", ink: "#222", grid: "#ddd" };

/** An SVG with a bar for each ratio to a peer, turned so that better is always to the right. */
export function drawChart(verdicts: Verdict[]): string {
  const rows = verdicts.filter(({ peer, figure }) => peer !== undefined && figure);
  const bottom = top + rows.length * rowHeight;
  const ticks = [0.25, 0.5, 1, 2, 4, 8, 16].flatMap((times) => [
    line(xOf(times), top, xOf(times), bottom, times === 1 ? colours.ink : colours.grid),
    text(xOf(times), bottom + 16, `${times}x`, "middle"),
  ]);
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${bottom + 28}" font-family="sans-serif" font-size="12">`,
    `<rect width="100%" height="100%" fill="#fff"/>`,
    `<text x="12" y="22" font-size="15" font-weight="bold">How many times better tfaas is than its peer</text>`,
    text(
      12,
      40,
      "Bar: the median round, orange if short of its target. Line: all rounds. Diamond: the target.",
      "start",
    ),
    ...ticks,
    ...rows.flatMap((row, index) => drawRow(row, top + (index + 0.5) * rowHeight)),
    "</svg>\n",
  ].join("\n");
}

function drawRow({ work, peer = "", better, bound, figure, holds }: Verdict, y: number): string[] {
  if (!figure) return [];
  const gain = (ratio: number) => (better === "higher" ? ratio : 1 / ratio);
  const x = (ratio: number) => xOf(gain(ratio));
  const [from, to] = [Math.min(x(1), x(figure.median)), Math.max(x(1), x(figure.median))];
  return [
    text(left - 10, y + 4, `${work} (${peer})`, "end"),
    `<rect x="${from}" y="${y - 7}" width="${to - from}" height="14" fill="${colours[holds ? "holds" : "short"]}"/>`,
    line(x(figure.min), y, x(figure.max), y, colours.ink),
    `<path d="M${x(bound)} ${y - 5}l5 5l-5 5l-5 -5z" fill="#fff" stroke="${colours.ink}"/>`,
    text(
      Math.max(to, x(figure.min), x(figure.max), x(bound)) + 9,
      y + 4,
      `${gain(figure.median).toFixed(2)}x`,
      "start",
    ),
  ];
}

function xOf(times: number): number {
  const share = Math.log(Math.min(Math.max(times, least), most) / least) / Math.log(most / least);
  return Math.round(left + share * (width - left - right));
}

function line(x1: number, y1: number, x2: number, y2: number, colour: string): string {
  return `<line x1="${x1}" y1="${y1}" x2="${x2}" y2="${y2}" stroke="${colour}"/>`;
}

function text(x: number, y: number, words: string, anchor: string): string {
  return `<text x="${x}" y="${y}" text-anchor="${anchor}" fill="${colours.ink}">${words}</text>`;
}
