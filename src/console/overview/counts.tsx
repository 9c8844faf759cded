import type { Overview } from "../../model/overview.ts";
import { IN_REVIEW, STATUSES } from "../board/marks.tsx";
import { totalOf } from "../ui/words.ts";

export function Counts({ overview: { counts, counts_stop_at } }: { overview: Overview }) {
  const { waiting, in_review = 0 } = counts;
  // The count of waiting tasks includes those in review. Once it has stopped, the rest is only a lower bound.
  const isWaitingCut = waiting === counts_stop_at;
  const named = {
    Ready: counts.ready,
    [STATUSES.in_progress.name]: counts.in_progress,
    [STATUSES.waiting.name]: waiting - in_review,
    [IN_REVIEW.name]: in_review,
    Blocked: counts.blocked,
    "Starts later": counts.scheduled,
    Overdue: counts.overdue,
  };
  const isCut = (name: string, total: number) =>
    total === counts_stop_at || (isWaitingCut && name === STATUSES.waiting.name);
  return (
    <dl class="counts">
      {Object.entries(named).map(([name, total]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{totalOf({ total, total_is_lower_bound: isCut(name, total) })}</dd>
        </div>
      ))}
    </dl>
  );
}
