import type { Credential } from "./access.ts";

/** The header in which the Worker describes a socket that it opens to a workspace. */
export const LISTENER_HEADER = "x-docket-listener";

export interface Listener {
  /** The listener's credential. Objects that run the previous release know it by this name. */
  proof: Credential;
  /**
   * `work` hears when there is a task for it. `changes` hears the key of every changed item.
   * `session` hears only the URIs that its 2025 session subscribed to.
   */
  hears: "work" | "changes" | "session";
  session?: string | undefined;
  /** With `work`: what the caller is waiting for. */
  wait?: Wait | undefined;
}

export interface Wait {
  with_label?: string | undefined;
  under?: string | undefined;
  agent?: string | undefined;
  review?: boolean | undefined;
  /** Names the MCP request, which its client may cancel from another connection. */
  request?: string | undefined;
}

/** What a workspace tells a listener. */
export interface News {
  /** When the listener's credential runs out; null if it does not. */
  until?: number | null;
  work?: boolean;
  /** When a lease will run out, or a start will come. The waiter is to report then, as the workspace may be asleep. */
  reportAt?: number;
  cancelled?: boolean;
  updated?: string[];
  resourcesChanged?: boolean;
  toolsChanged?: boolean;
}
