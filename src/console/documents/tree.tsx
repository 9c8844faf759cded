import { ChevronRight, FileText } from "lucide-preact";
import { documentPath } from "../data/paths.ts";
import { Link } from "../ui/link.tsx";

interface Props {
  ids: string[];
  current: string | undefined;
  /** The folder that holds them all. */
  under?: string;
}

export function Tree({ ids, current, under = "" }: Props) {
  if (ids.length === 0) return <p class="faint tally">None yet</p>;
  const groups = Map.groupBy(ids, (id) => id.slice(0, id.indexOf("/", under.length) + 1));
  const files = groups.get("") ?? [];
  groups.delete("");
  return (
    <ul class="tree">
      {[...groups].map(([folder, inside]) => (
        <li key={folder}>
          <details open>
            <summary>
              <ChevronRight />
              <span>{folder.slice(under.length, -1)}</span>
            </summary>
            <Tree ids={inside} current={current} under={folder} />
          </details>
        </li>
      ))}
      {files.map((id) => (
        <li key={id}>
          <Link href={documentPath(id)} aria-current={id === current ? "page" : undefined}>
            <FileText />
            <span>{id.slice(under.length)}</span>
          </Link>
        </li>
      ))}
    </ul>
  );
}
