import { navigate, useLocationProperty } from "wouter-preact/use-browser-location";
import { taskIn, taskPath } from "./paths.ts";
import { pagesPath } from "./workspace.ts";

// The console speaks of its pages without the server's base path or the workspace. A task opens over a page: its address
// keeps that page's query, and names the page's path in `over`, so that a reload or a link shows both.

export interface Address {
  /** The page, which may be behind a task. */
  page: URL;
  task: string | undefined;
}

function addressOf(href: string): Address {
  const page = new URL(href);
  const path = page.pathname.slice(pagesPath().length) || "/";
  const task = taskIn(path);
  page.pathname = task ? (page.searchParams.get("over") ?? "/") : path;
  if (task) page.searchParams.delete("over");
  return { page, task };
}

export const here = () => addressOf(location.href);

export function useAddress(): Address {
  return addressOf(useLocationProperty(() => location.href));
}

export function show({ page, task }: Address, replace = false): void {
  const url = new URL(page);
  if (task) {
    if (page.pathname !== "/") url.searchParams.set("over", page.pathname);
    url.pathname = taskPath(encodeURIComponent(task));
  }
  navigate(pagesPath() + url.pathname + url.search + url.hash, { replace });
}

export function go(to: string, replace = false): void {
  const { page } = here();
  const target = new URL(to, page);
  const task = taskIn(target.pathname);
  show(task ? { page, task } : { page: target, task: undefined }, replace);
}

/** Changes the page's address in place. An open task stays open. */
export function amendPage(amend: (page: URL) => void): void {
  const address = here();
  amend(address.page);
  show(address, true);
}

/** Sets or clears one parameter of the page's query. */
export function setParameter(name: string, value: string): void {
  amendPage(({ searchParams }) =>
    value ? searchParams.set(name, value) : searchParams.delete(name),
  );
}
