import { cell } from "./cell.ts";
import { serverUrl, site } from "./site.ts";

/** The page's address without the server's base path, which is how the console speaks of its pages. */
function here(): URL {
  const url = new URL(location.href);
  url.pathname = url.pathname.slice(site.basePath.length);
  return url;
}

export const place = cell(here());

const arrive = () => place.set(here());
addEventListener("popstate", arrive);

export function go(to: string, replace = false): void {
  const { pathname, search, hash } = new URL(to, here());
  history[replace ? "replaceState" : "pushState"](null, "", serverUrl + pathname + search + hash);
  arrive();
}

/** Sets or clears one parameter of the page's query. */
export function setParameter(name: string, value: string): void {
  const url = new URL(place.get());
  if (value) url.searchParams.set(name, value);
  else url.searchParams.delete(name);
  go(url.href, true);
}
