import { FolderKanban, X } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { Progress } from "../board/marks.tsx";
import { setParameter } from "../data/address.ts";
import { taskPath } from "../data/paths.ts";
import { useTool } from "../data/query.ts";
import { Link } from "../ui/link.tsx";
import { chosenProject } from "./choice.ts";

/** Names the project that a page is narrowed to, and leads out of it. */
export function ProjectBar({ url }: { url: URL }) {
  const under = chosenProject(url);
  return under ? <Chosen under={under} /> : null;
}

function Chosen({ under }: { under: string }) {
  // A typed address may give a project's title. It is replaced by the id, which outlasts a rename.
  const isId = /^T-\d+$/.test(under);
  const resolved = useTool("overview", { under }, { enabled: !isId }).value?.under?.id;
  useEffect(() => {
    if (resolved) setParameter("under", resolved);
  }, [resolved]);

  const [project] =
    useTool("list_tasks", { task_ids: [under] }, { enabled: isId }).value?.tasks ?? [];
  return (
    <nav class="project-bar" aria-label="Chosen project">
      <FolderKanban />
      {project ? (
        <Link class="mention" href={taskPath(project.id)}>
          <b>{project.title}</b>
        </Link>
      ) : (
        <b>{under}</b>
      )}
      {project?.progress && <Progress {...project.progress} />}
      <button type="button" class="quiet end" onClick={() => setParameter("under", "")}>
        <X />
        Show all
      </button>
    </nav>
  );
}
