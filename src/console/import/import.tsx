import { useState } from "preact/hooks";
import { useQuery } from "../data/query.ts";
import { docket } from "../data/session.ts";
import { site } from "../data/site.ts";
import { Section } from "../settings/section.tsx";
import { Chooser, type ChosenFile } from "./chooser.tsx";
import { Draft } from "./draft.tsx";
import { Unfinished } from "./outcome.tsx";

export function Import() {
  const [chosen, setChosen] = useState<ChosenFile>();
  const [isImporting, setImporting] = useState(false);
  const latest = useQuery(["latest import"], async () => ({ job: await docket.latestImport() }));
  const job = latest.value?.job;
  return (
    <Section
      title="Import"
      about={`From Jira, Linear, GitHub, Asana, Trello, Todoist, beads, Task Master, a Backlog.md folder, any spreadsheet, or an export from ${site.name}. You see a preview first.`}
    >
      {job && job.state !== "finished" && <Unfinished job={job} isMine={isImporting} />}
      <Chooser name={chosen?.name} disabled={isImporting} onChoose={setChosen} />
      {/* The key gives each file a draft of its own, so no answer about one shows under another. */}
      {chosen && <Draft key={chosen.key} file={chosen} onImporting={setImporting} />}
    </Section>
  );
}
