import { Plus } from "lucide-preact";
import type { SessionView } from "../../model/access.ts";
import { useBackend } from "../data/backend.ts";
import { useTool } from "../data/query.ts";
import { ProjectBar } from "../projects/bar.tsx";
import { chosenProject } from "../projects/choice.ts";
import { newTask } from "../task/creating.ts";
import { Loaded } from "../ui/states.tsx";
import { Counts } from "./counts.tsx";
import { Finished } from "./finished.tsx";
import { Names } from "./names.tsx";
import { HeldUp, TaskSections } from "./sections.tsx";

export function OverviewPage({ url, session }: { url: URL; session: SessionView }) {
  const { can } = useBackend();
  const under = chosenProject(url);
  // A browser that is signed in with a key is a credential of its own, so the key's claims are asked for by name.
  const agent = session.member_id ? undefined : session.name;
  const query = useTool("overview", { under, agent });
  return (
    <>
      <header class="bar">
        <h1>Overview</h1>
        {can("create_task") && (
          <button
            type="button"
            class="end"
            onClick={() => {
              newTask.value = { kind: "project" };
            }}
          >
            <Plus />
            New project
          </button>
        )}
      </header>
      <ProjectBar url={url} />
      <div class="scroll">
        <div key={under} class="page overview stack">
          <Loaded query={query}>
            {(overview) => (
              <>
                <Counts overview={overview} />
                {overview.notice && <p class="notice warning">{overview.notice}</p>}
                {overview.under?.held_up_by && (
                  <p class="notice">
                    <HeldUp by={overview.under.held_up_by} />
                  </p>
                )}
                <TaskSections overview={overview} />
                <Finished under={under} since={url.searchParams.get("since") || undefined} />
                <Names overview={overview} list="labels" />
                <Names overview={overview} list="people" />
              </>
            )}
          </Loaded>
        </div>
      </div>
    </>
  );
}
