/** `Retry-After` is seconds or a date. */
export function retryAfterMs(header: string | null, now = Date.now()): number {
  const ms = /^\s*\d+\s*$/.test(header ?? "")
    ? Number(header) * 1000
    : Date.parse(header ?? "") - now;
  return Math.max(ms, 0) || 0;
}
