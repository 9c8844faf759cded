import type { Overview } from "../../model/overview.ts";
import type { Filters } from "../board/board.tsx";

// The overview is kept short, and says of each list that it cut how to get the whole of it.

export interface Cut {
  /** Absent if there are too many to count. */
  leftOut: number | undefined;
  /** The arguments of `list_tasks` that give the whole list. */
  filters: Filters;
}

export function cutOf({ more }: Overview, list: keyof Overview): Cut | undefined {
  const cut = more?.find(({ what }) => what === list);
  // A model is pointed to brief lines, and a page needs whole rows.
  return cut && { leftOut: cut.left_out, filters: { ...cut.list_tasks, brief: undefined } };
}

export function CutNotice({ cut: { leftOut }, onShow }: { cut: Cut; onShow(): void }) {
  return (
    <p class="inline faint">
      {leftOut === undefined ? "There may be more." : `${leftOut.toLocaleString()} more not shown.`}
      <button type="button" onClick={onShow}>
        Show the rest
      </button>
    </p>
  );
}
