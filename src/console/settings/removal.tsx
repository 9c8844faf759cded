import { useState } from "preact/hooks";
import type { Named } from "../../model/access.ts";
import type { MemberView, Removal } from "../../model/member.ts";
import { useAction } from "../data/action.ts";
import { useQuery } from "../data/query.ts";
import { docket } from "../data/session.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Loaded, Problem } from "../ui/states.tsx";
import { toast } from "../ui/toasts.tsx";
import { counted } from "../ui/words.ts";
import { titleOf } from "./credentials.tsx";

/** Shows what removing a member would end, and then does it. */
export function RemovalDialog({ member, onClose }: { member: MemberView; onClose(): void }) {
  const isRemoved = member.removed_at !== undefined;
  const [erase, setErase] = useState(isRemoved);
  const path = `/v1/members/${member.id}`;
  const preview = useQuery(["removal", member.id], () =>
    docket.request<Removal>("DELETE", `${path}?dry_run&erase`),
  );
  const { run, busy, error } = useAction();
  const verb = isRemoved ? "Erase" : "Remove";
  async function remove() {
    await docket.request("DELETE", `${path}?erase=${erase}`);
    toast(`${erase ? "Erased" : "Removed"} ${member.name}`);
  }
  return (
    <Dialog title={`${verb} ${member.name}?`} onClose={onClose}>
      <div class="stack">
        <Loaded query={preview}>
          {(removal) => (
            <>
              {!isRemoved && <Consequences removal={removal} />}
              <label class="check">
                <input
                  type="checkbox"
                  checked={erase}
                  disabled={isRemoved}
                  onChange={() => setErase(!erase)}
                />
                Also erase their name and address
                {removal.erased_notes ? `, and ${counted(removal.erased_notes, "note")}` : ""}, for
                good. Their work stays.
              </label>
            </>
          )}
        </Loaded>
        <Problem error={error} />
        <footer>
          <button type="button" class="quiet end" data-first onClick={onClose}>
            Go back
          </button>
          <button
            type="button"
            class="primary"
            disabled={busy || !preview.value}
            onClick={() => run(remove, onClose)}
          >
            {erase && !isRemoved ? "Remove and erase" : verb}
          </button>
        </footer>
      </div>
    </Dialog>
  );
}

function Consequences({ removal }: { removal: Removal }) {
  const { ended, invited, open_tasks, released_tasks } = removal;
  const names = (all: Named[]) => all.map(({ name }) => name).join(", ");
  return (
    <>
      <p>
        {ended.length > 0
          ? "These stop working at once:"
          : "They have no device, app or key that still works."}
      </p>
      <ul class="consequences">
        {ended.map((one) => (
          <li key={one.id}>
            <b>{titleOf(one)}</b>{" "}
            <span class="faint">{one.kind === "session" ? "device" : one.kind}</span>
          </li>
        ))}
      </ul>
      {released_tasks.length > 0 && <p>The claims on {released_tasks.join(", ")} run out now.</p>}
      {open_tasks > 0 && (
        <p>
          They stay the assignee of {counted(open_tasks, "open task")}, which no agent is handed
          until you reassign.
        </p>
      )}
      {invited.length > 0 && <p>The people whom they invited stay: {names(invited)}.</p>}
    </>
  );
}
