import type { Credential } from "./access.ts";

/** The header in which the Worker describes a socket that it opens to a workspace. */
export const LISTENER_HEADER = "x-docket-listener";

export interface Listener {
  /** The listener's credential. Objects that run the previous release know it by this name. */
  proof: Credential;
  /**
   * `work` hears when a task may have become ready. `changes` hears the key of every changed item.
   * `session` hears only the URIs that its 2025 session subscribed to.
   */
  hears: "work" | "changes" | "session";
  session?: string | undefined;
}

/** What a workspace tells a listener. */
export interface News {
  /** When the listener's credential runs out; null if it does not. */
  until?: number | null;
  work?: boolean;
  updated?: string[];
  resourcesChanged?: boolean;
  toolsChanged?: boolean;
}
