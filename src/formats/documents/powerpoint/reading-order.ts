/** Where a shape is on its slide. */
export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** More shapes than this are a drawing, and are simply read from the top. */
const MAX_SHAPES_TO_CUT = 60;

/**
 * Orders shapes from top to bottom and from left to right, by cutting the slide along the gaps
 * between them. A grid is read by rows, unless the author made it column by column.
 */
export function inReadingOrder<Shape extends Box>(shapes: Shape[]): Shape[] {
  const parts = shapes.length > MAX_SHAPES_TO_CUT ? undefined : bestCut(shapes);
  if (parts) return parts.flatMap(inReadingOrder);
  return shapes.toSorted((a, b) => a.top - b.top || a.left - b.left);
}

function bestCut<Shape extends Box>(shapes: Shape[]): Shape[][] | undefined {
  const rows = cutsOf(shapes, "top", "bottom");
  const columns = cutsOf(shapes, "left", "right");
  const madeAsColumns = columns.find(
    ([left, right]) =>
      left.length > 1 && right.length > 1 && left.every((shape, index) => shape === shapes[index]),
  );
  // Cutting off what spans the slide first leaves the columns above or below it whole.
  const aroundColumns = rows.find((parts) => columns.length === 0 && parts.some(hasColumns));
  return madeAsColumns ?? aroundColumns ?? rows[0] ?? columns[0];
}

function hasColumns(shapes: Box[]): boolean {
  return shapes.length > 3 && cutsOf(shapes, "left", "right").length > 0;
}

/** Each way to part the shapes in two along a gap. Both parts keep the order of the file. */
function cutsOf<Shape extends Box>(shapes: Shape[], start: keyof Box, end: keyof Box) {
  const cuts: [Shape[], Shape[]][] = [];
  const before = new Set<Shape>();
  let reached = Number.NEGATIVE_INFINITY;
  for (const shape of shapes.toSorted((a, b) => a[start] - b[start])) {
    if (before.size > 0 && shape[start] >= reached) {
      const first = shapes.filter((other) => before.has(other));
      const second = shapes.filter((other) => !before.has(other));
      cuts.push([first, second]);
    }
    before.add(shape);
    // Boxes are larger than their text, and neighbours often overlap a little.
    const margin = (shape[end] - shape[start]) / 10;
    reached = Math.max(reached, shape[end] - margin);
  }
  return cuts;
}
