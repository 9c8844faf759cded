import { hasScheme, linkPath } from "../data/paths.ts";
import { Link } from "./link.tsx";

/** To a document, or to one of its sections. */
export function DocumentLink({ link }: { link: string }) {
  return (
    <Link class="mention" href={linkPath(link)}>
      <span>{link}</span>
    </Link>
  );
}

/** One of a task's `links`. A URL of another scheme than http or https could start a program, so it stays text. */
export function Reference({ link }: { link: string }) {
  if (!hasScheme(link)) return <DocumentLink link={link} />;
  if (!/^https?:\/\//i.test(link)) return <span>{link}</span>;
  return (
    <a class="mention accent" href={link} target="_blank" rel="noopener noreferrer">
      <span>{link}</span>
    </a>
  );
}
