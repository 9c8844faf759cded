import type { PDFOperatorList, PDFPageProxy } from "unpdf/pdfjs";
import { loadParsers } from "../../../lazy/load.ts";
import {
  type Box,
  boxOfPoints,
  compose,
  heightOf,
  IDENTITY,
  type Matrix,
  type Point,
  transform,
  widthOf,
} from "./geometry.ts";

/** What is drawn on a page besides its text, in the page's own coordinates. */
export interface Graphics {
  /** Level and upright lines, which may be those of a table. */
  rules: Box[];
  /** Small round or square marks. Browsers draw the bullets of a list so. */
  dots: Box[];
  /** Filled rectangles: the backgrounds of text, or the bars of a chart. */
  fills: Box[];
  hasDrawing: boolean;
  inlineImages: number;
  /** False if the graphics are damaged, or too many to keep. */
  isComplete: boolean;
}

interface Subpath {
  points: Point[];
  isCurved: boolean;
}

const MAX_SHAPES = 20_000;
const MAX_RULE_THICKNESS = 3.5;
const MAX_DOT_SIZE = 8;
/** A curve or a slope that reaches this far both ways is more than a rounded corner or an icon. */
const MIN_DRAWING_STEP = 14;

/** The codes in the paths of pdf.js, which doesn't export them. */
const MOVE = 0;
const CURVE = 2;
const CLOSE = 4;
const POINTS_AFTER_CODE = [1, 1, 3, 2, 0];

export async function readGraphics(page: PDFPageProxy): Promise<Graphics> {
  const { OPS } = await loadParsers();
  const fills = [OPS.fill, OPS.eoFill];
  const graphics: Graphics = {
    rules: [],
    dots: [],
    fills: [],
    hasDrawing: false,
    inlineImages: 0,
    isComplete: true,
  };
  const saved: Matrix[] = [];
  let matrix = IDENTITY;
  const reachedEnd = await forEachOperator(page, (operator, args) => {
    switch (operator) {
      case OPS.save:
        saved.push(matrix);
        break;
      case OPS.paintFormXObjectBegin:
        saved.push(matrix);
        matrix = compose(args[0] ?? IDENTITY, matrix);
        break;
      case OPS.restore:
      case OPS.paintFormXObjectEnd:
        matrix = saved.pop() ?? matrix;
        break;
      case OPS.transform:
        matrix = compose(args, matrix);
        break;
      case OPS.paintInlineImageXObject:
      case OPS.paintImageXObject:
      case OPS.paintImageMaskXObject:
        graphics.inlineImages += 1;
        break;
      case OPS.constructPath: {
        const [paint, [path]] = args;
        // A path that is ended without paint only clips.
        if (paint === OPS.endPath || !path) break;
        for (const subpath of subpathsOf(path, matrix)) {
          addShape(graphics, subpath, fills.includes(paint));
        }
      }
    }
  });
  graphics.isComplete &&= reachedEnd;
  // Some of a table's lines would put its text into the wrong cells.
  return graphics.isComplete ? graphics : { ...graphics, rules: [] };
}

/**
 * `getOperatorList` gathers a whole page, and a map or a plan would fill the memory. This takes
 * each chunk from the private method that gathers them, and hands it on empty. Returns whether the
 * last chunk came, which is also the only sign that pdf.js gives of an error.
 */
async function forEachOperator(
  page: PDFPageProxy,
  visit: (operator: number, args: PDFOperatorList["argsArray"][number]) => void,
): Promise<boolean> {
  const gather = Reflect.get(page, "_renderPageChunk").bind(page);
  let reachedEnd = false;
  Reflect.set(page, "_renderPageChunk", (chunk: Chunk, state: unknown) => {
    for (const [index, operator] of chunk.fnArray.entries())
      visit(operator, chunk.argsArray[index]);
    reachedEnd = chunk.lastChunk;
    gather({ ...chunk, length: 0 }, state);
  });
  // Mode 0 leaves annotations out.
  await page.getOperatorList({ annotationMode: 0 }).catch(() => undefined);
  Reflect.deleteProperty(page, "_renderPageChunk");
  return reachedEnd;
}

type Chunk = PDFOperatorList & { lastChunk: boolean };

function* subpathsOf(path: Float32Array, matrix: Matrix): Generator<Subpath> {
  let subpath: Subpath = { points: [], isCurved: false };
  for (let at = 0; at < path.length; ) {
    const code = path[at] ?? CLOSE;
    at += 1 + 2 * (POINTS_AFTER_CODE[code] ?? 0);
    if (code === MOVE) {
      if (subpath.points.length > 1) yield subpath;
      subpath = { points: [], isCurved: false };
    }
    const end: Point = [path[at - 2] ?? 0, path[at - 1] ?? 0];
    const point = code === CLOSE ? subpath.points[0] : transform(end, matrix);
    if (point && subpath.points.length < MAX_SHAPES) subpath.points.push(point);
    subpath.isCurved ||= code === CURVE;
  }
  if (subpath.points.length > 1) yield subpath;
}

function addShape(graphics: Graphics, { points, isCurved }: Subpath, isFill: boolean): void {
  const { rules, dots, fills } = graphics;
  const steps = points.slice(1).map((point, index) => boxOfPoints([point, points[index] ?? point]));
  const slopes = steps.filter((step) => thicknessOf(step) > 0.5);
  graphics.hasDrawing ||= slopes.length > 16 && lengthOf(boxOfPoints(points)) > 60;
  graphics.hasDrawing ||= slopes.some((step) => thicknessOf(step) > MIN_DRAWING_STEP);
  graphics.isComplete &&= rules.length + dots.length + fills.length < MAX_SHAPES;
  if (!graphics.isComplete) return;

  const box = boxOfPoints(points);
  const isSmall = lengthOf(box) < MAX_DOT_SIZE && thicknessOf(box) > 2;
  if (isSmall && lengthOf(box) - thicknessOf(box) < 0.5) dots.push(box);
  else if (!isFill) rules.push(...steps.filter((step) => thicknessOf(step) <= 0.5));
  else if (thicknessOf(box) <= MAX_RULE_THICKNESS) rules.push(box);
  else if (!isCurved) fills.push(box);
}

const thicknessOf = (box: Box) => Math.min(widthOf(box), heightOf(box));
const lengthOf = (box: Box) => Math.max(widthOf(box), heightOf(box));
