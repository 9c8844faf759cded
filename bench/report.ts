import { quantile } from "./load.ts";

export const median = (values: number[]) => quantile(values, 0.5);

/** A median and its range. */
export function spread(values: number[], digits = 2): string {
  const [low, middle, high] = [0, 0.5, 1].map((at) => quantile(values, at).toFixed(digits));
  return `${middle} (${low}–${high})`;
}

export function ratios(above: number[], below: number[]): number[] {
  return above.map((value, round) => value / (below[round] ?? Number.NaN));
}

export function printTable(title: string, header: string[], rows: string[][]): void {
  const rule = header.map((_, index) => (index ? "---:" : "---"));
  const lines = [header, rule, ...rows].map((cells) => `| ${cells.join(" | ")} |`);
  console.log(`\n${title}\n\n${lines.join("\n")}`);
}

/** In milliseconds. */
export async function timeOf(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}
