import type { Overview } from "../../model/overview.ts";
import { STATUSES } from "../board/marks.tsx";
import { totalOf } from "../ui/words.ts";

export function Counts({ overview: { counts, counts_stop_at } }: { overview: Overview }) {
  const named = {
    Ready: counts.ready,
    [STATUSES.in_progress.name]: counts.in_progress,
    [STATUSES.waiting.name]: counts.waiting,
    Blocked: counts.blocked,
    "Starts later": counts.scheduled,
    Overdue: counts.overdue,
  };
  return (
    <dl class="counts">
      {Object.entries(named).map(([name, total]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{totalOf({ total, total_is_lower_bound: total === counts_stop_at })}</dd>
        </div>
      ))}
    </dl>
  );
}
