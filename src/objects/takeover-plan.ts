import type { Operation } from "../model/backup.ts";
import type { Position } from "../store/copy/read.ts";
import type { RestoredData } from "../store/copy/restored.ts";

// A move or a restore never changes a workspace's object. It fills a new one, which then takes the
// workspace over in one step. So callers see all of the old or all of the new, whenever it is cut off.
//
// An export that is sent to the import route is restored in another way: in place, and only into an empty
// workspace. See transfers.ts and restore-lock.ts.

/** Where a new object gets its tasks and documents from. */
export type Origin =
  | { from: "present"; locationHint: string }
  | { from: "backup"; backup: string }
  | { from: "upload" }
  | { from: "moment"; time: number };

/** What cannot be read of the workspace that is restored: some of its content, or even its members and keys. */
export type Damage = "content" | "access" | undefined;

export interface Plan {
  workspace: string;
  jurisdiction: string | undefined;
  /** The workspace's first object. Credentials lead there, so it forwards to the present one for good. */
  home: string;
  /** The object that holds the workspace now. */
  source: string;
  damage: Damage;
  origin: Origin;
  /** The idempotency key and fingerprint of the request. */
  request: string | undefined;
}

/** What each step is called in an operation's status. */
const STEP_LABELS = {
  loadBackup: "reading and checking the backup",
  loadUpload: "reading and checking the file",
  index: "indexing for search",
  pull: "copying from the workspace",
  rewind: "rewinding",
  pullRewound: "copying the rewound workspace",
  activate: "switching over",
  redirect: "switching over",
  backUpReplaced: "backing up what was replaced",
  retire: "removing the earlier copy",
};
export type StepName = keyof typeof STEP_LABELS;

/** A takeover, as it is stored after each step. */
export interface Job extends Plan, RestoredData {
  status: Operation["status"];
  /** The steps that are left. */
  steps: StepName[];
  /** How far the present step has come. */
  position?: Position | undefined;
  part?: number | undefined;
  /** From here on it cannot be called off, so a step that fails is tried until it works. */
  isCommitted?: boolean;
  /** When this object began to serve the workspace. */
  activeAt?: number;
  failures: number;
  retryAt?: number | undefined;
  error?: string | undefined;
  replacedBackup?: string | undefined;
  warnings: string[];
}

export function stepsOf({ origin, damage }: Plan): StepName[] {
  if (origin.from === "present") return ["pull", "activate", "redirect", "retire"];
  if (origin.from === "moment")
    return ["pull", "backUpReplaced", "rewind", "pullRewound", "activate", "redirect", "retire"];
  if (damage === "access") return ["loadBackup", "index", "activate", "retire", "redirect"];
  const load: StepName[] = origin.from === "upload" ? ["loadUpload"] : ["loadBackup", "index"];
  const keep: StepName[] = damage ? [] : ["backUpReplaced"];
  return [...load, "pull", "activate", "redirect", ...keep, "retire"];
}

export function operationOf(id: string, job: Job): Operation {
  const [step] = job.steps;
  return {
    id,
    kind: job.origin.from === "present" ? "move" : "restore",
    status: job.status,
    step: job.status === "running" && step ? STEP_LABELS[step] : undefined,
    error: job.error,
    replaced_backup: job.replacedBackup,
    warnings: job.warnings,
  };
}
