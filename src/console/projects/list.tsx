import { Plus } from "lucide-preact";
import { Progress } from "../board/marks.tsx";
import { useBackend } from "../data/backend.ts";
import { usePages } from "../data/query.ts";
import { newTask } from "../task/creating.ts";
import { Link } from "../ui/link.tsx";
import { More } from "../ui/states.tsx";
import { withProject } from "./choice.ts";

interface Props {
  /** The page that choosing a project leads to. */
  path: string;
  chosen: string | undefined;
}

/** The open projects in the side bar, the most urgent first. */
export function ProjectList({ path, chosen }: Props) {
  const { can } = useBackend();
  const query = usePages("list_tasks", { is_project: true, status_filter: "open" });
  const projects = query.value?.flatMap(({ tasks }) => tasks) ?? [];
  if (projects.length === 0 && !can("create_task")) return null;
  return (
    <section class="projects" aria-label="Projects">
      <header>
        <h2>Projects</h2>
        {can("create_task") && (
          <button
            type="button"
            class="icon end"
            aria-label="New project"
            title="New project"
            onClick={() => {
              newTask.value = { kind: "project" };
            }}
          >
            <Plus />
          </button>
        )}
      </header>
      <div class="scroll">
        {projects.map(({ id, title, progress }) => (
          <Link
            key={id}
            href={withProject(path, id)}
            title={title}
            aria-current={id === chosen ? "true" : undefined}
          >
            <span>{title}</span>
            {progress && <Progress {...progress} />}
          </Link>
        ))}
        <More onClick={query.more} />
      </div>
    </section>
  );
}
