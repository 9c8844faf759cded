export function counted(count: number, noun: string): string {
  return `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
}

export function totalOf(page: {
  total: number;
  total_is_lower_bound?: boolean | undefined;
}): string {
  return page.total.toLocaleString() + (page.total_is_lower_bound ? "+" : "");
}

export function sizeOf(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(bytes || 1) / 3), 3);
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${["bytes", "kB", "MB", "GB"][power]}`;
}
