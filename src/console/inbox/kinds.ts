import type { InboxKind } from "../../model/inbox.ts";

/** What each kind of item is called: as a section's title, and by itself. */
export const KINDS = {
  question: { title: "Questions", name: "Question" },
  review: { title: "Reviews", name: "Review" },
  mention: { title: "Mentions", name: "Mention" },
  stalled: { title: "Stalled", name: "Stalled" },
  outdated: { title: "Outdated", name: "Outdated" },
} satisfies Record<InboxKind, unknown>;
