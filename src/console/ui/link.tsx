import type { JSX } from "preact";
import { useBackend } from "../data/backend.ts";
import { pagesPath } from "../data/workspace.ts";

/** To a page of the console, without loading it again. */
export function Link({ href, ...rest }: JSX.IntrinsicElements["a"] & { href: string }) {
  const { open } = useBackend();
  function follow(event: MouseEvent) {
    if (event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    open(href);
  }
  return <a {...rest} href={href.startsWith("/") ? pagesPath() + href : href} onClick={follow} />;
}
