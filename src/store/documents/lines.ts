/** The number, from 1, of the line that holds each of the ascending offsets. */
export function lineNumbers(text: string, offsets: number[]): number[] {
  let line = 1;
  let end = text.indexOf("\n");
  return offsets.map((offset) => {
    for (; end !== -1 && end < offset; end = text.indexOf("\n", end + 1)) line++;
    return line;
  });
}

export function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
}

/** The offset just past the line's end. */
export function lineEnd(text: string, offset: number): number {
  return text.indexOf("\n", offset) + 1 || text.length;
}
