// A floating-point workload: turns a cube, and in each frame draws the faces that the viewer can see.
type Vector = [x: number, y: number, z: number];
type Matrix = [Vector, Vector, Vector];

export interface Scene {
  /** The length of an edge, in pixels. */
  size: number;
  frames: number;
  /** The turn in each frame about the x, y and z axes, in that order. */
  degrees: Vector;
}

/** The signs of each corner's coordinates, in order around a face. */
const AROUND_FACE = [
  [-1, -1],
  [1, -1],
  [1, 1],
  [-1, 1],
] as const;
const EDGE_ON = 1e-9;

export default function cube({ size, frames, degrees }: Scene) {
  if (!(size > 0 && Number.isInteger(frames) && frames >= 0 && degrees?.length === 3)) {
    throw new TypeError('expected input such as { "size": 100, "frames": 50, "degrees": [1, 3, 5] }');
  }
  const width = 2 * Math.ceil(size) + 1;
  const canvas = new Uint8Array(width * width);
  const turn = rotation(degrees);
  let axes: Matrix = [
    [1, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
  ];
  let pixelsDrawn = 0;

  for (let frame = 0; frame < frames; frame++) {
    axes = [apply(turn, axes[0]), apply(turn, axes[1]), apply(turn, axes[2])];
    canvas.fill(0);
    const [x, y, z] = axes;
    for (const [normal, across, up] of [
      [x, y, z],
      [y, z, x],
      [z, x, y],
    ] satisfies Matrix[]) {
      // The viewer looks down the z axis, and sees one of each two opposite faces.
      if (Math.abs(normal[2]) < EDGE_ON) continue;
      const corners = AROUND_FACE.map(([a, b]) => apply(transpose([normal, across, up]), [Math.sign(normal[2]), a, b]));
      const pixels = corners.map(
        (corner) => corner.map((unit) => Math.round((unit * size) / 2) + (width >> 1)) as Vector,
      );
      pixels.forEach((from, index) => (pixelsDrawn += drawLine(canvas, width, from, pixels.at(index - 1) ?? from)));
    }
  }

  const corner = apply(transpose(axes), [size / 2, size / 2, size / 2]);
  return { pixelsDrawn, corner: corner.map((coordinate) => Number(coordinate.toFixed(6))) };
}

function rotation(degrees: Vector): Matrix {
  const [sx, sy, sz] = degrees.map((angle) => Math.sin((angle * Math.PI) / 180)) as Vector;
  const [cx, cy, cz] = degrees.map((angle) => Math.cos((angle * Math.PI) / 180)) as Vector;
  return [
    [cz * cy, cz * sy * sx - sz * cx, cz * sy * cx + sz * sx],
    [sz * cy, sz * sy * sx + cz * cx, sz * sy * cx - cz * sx],
    [-sy, cy * sx, cy * cx],
  ];
}

function apply(matrix: Matrix, [x, y, z]: Vector): Vector {
  return matrix.map((row) => row[0] * x + row[1] * y + row[2] * z) as Vector;
}

function transpose([a, b, c]: Matrix): Matrix {
  return ([0, 1, 2] as const).map((column) => [a[column], b[column], c[column]]) as Matrix;
}

/** Gives the number of pixels that were blank before. */
function drawLine(canvas: Uint8Array, width: number, [x0, y0]: Vector, [x1, y1]: Vector): number {
  const steps = Math.max(Math.abs(x1 - x0), Math.abs(y1 - y0), 1);
  let drawn = 0;
  for (let step = 0; step <= steps; step++) {
    const at = Math.round(y0 + ((y1 - y0) * step) / steps) * width + Math.round(x0 + ((x1 - x0) * step) / steps);
    if (canvas[at] === 0) drawn++;
    canvas[at] = 1;
  }
  return drawn;
}
