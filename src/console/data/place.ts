import { cell } from "./cell.ts";

export const place = cell(new URL(location.href));

const arrive = () => place.set(new URL(location.href));
addEventListener("popstate", arrive);

export function go(to: string, replace = false): void {
  history[replace ? "replaceState" : "pushState"](null, "", to);
  arrive();
}

/** Sets or clears one parameter of the page's query. */
export function setParameter(name: string, value: string): void {
  const url = new URL(place.get());
  if (value) url.searchParams.set(name, value);
  else url.searchParams.delete(name);
  go(url.href, true);
}
