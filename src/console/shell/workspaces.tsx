import { Check } from "lucide-preact";
import { submitted, useAction } from "../data/action.ts";
import { create, server, signInState } from "../data/session.ts";
import { workspaceUrl } from "../data/workspace.ts";
import { Problem } from "../ui/states.tsx";

export function WorkspaceList() {
  const { workspaces = [], session } = signInState.value ?? {};
  if (workspaces.length === 0) return null;
  return (
    <ul class="box workspaces" aria-label="Your workspaces">
      {workspaces.map(({ id, name }) => (
        <li key={id}>
          <a
            href={workspaceUrl(id)}
            aria-current={id === session?.workspace.id ? "true" : undefined}
          >
            <b>{name}</b>
            <span class="faint">{id}</span>
            {id === session?.workspace.id && <Check class="end" />}
          </a>
        </li>
      ))}
    </ul>
  );
}

export function NewWorkspace() {
  const { account, session } = signInState.value ?? {};
  const { run, busy, error } = useAction();
  const make = submitted((field) =>
    run(async () => {
      const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
      const wanted = {
        name: field("name"),
        member_name: field("member_name"),
        timezone: timeZone === "Etc/Unknown" ? undefined : timeZone,
      };
      const { id } = await create<{ id: string }>(server, "/v1/workspaces", wanted);
      location.assign(workspaceUrl(id));
    }),
  );
  return (
    <form class="stack" aria-label="New workspace" onSubmit={make}>
      <label class="stack tight">
        Workspace name
        <input name="name" required autocomplete="organization" />
      </label>
      <label class="stack tight">
        Your name
        <input
          name="member_name"
          required
          autocomplete="name"
          defaultValue={session?.member_id ? session.name : account?.name}
        />
      </label>
      <Problem error={error} />
      <button type="submit" class="primary" disabled={busy}>
        Create workspace
      </button>
    </form>
  );
}
