import { z } from "zod";
import { LIMITS } from "./limits.ts";
import { line, shortText, strict } from "./parse.ts";
import { TimeZone } from "./time.ts";

export const WorkspaceId = z
  .string()
  .regex(
    /^[A-Za-z0-9][\w.-]{0,63}$/,
    "must be 1 to 64 letters, digits, dots, hyphens or underscores, and start with a letter or digit",
  );

export const Quotas = strict({
  credential_per_minute: z.int().min(1),
  workspace_per_minute: z.int().min(1),
  storage_bytes: z.int().min(1),
});

/** What a workspace tells every agent that connects. An empty text removes them. */
export const Instructions = shortText(LIMITS.instructionCharacters, z.string().trim());

export const Settings = z.object({
  id: z.string(),
  name: z.string(),
  timezone: z.string(),
  limits: Quotas,
  disabled_tools: z.array(z.string()),
  suspended: z.boolean(),
  instructions: z.string().optional(),
  created_at: z.string(),
});
export type Settings = z.infer<typeof Settings>;

export const DEFAULT_SETTINGS = {
  timezone: "UTC",
  disabled_tools: [],
  suspended: false,
  limits: {
    credential_per_minute: 1200,
    workspace_per_minute: 12_000,
    storage_bytes: 1_000_000_000,
  },
} satisfies Partial<Settings>;

export const SettingsPatch = strict({
  name: line().exactOptional(),
  timezone: TimeZone.exactOptional(),
  limits: Quotas.partial().exactOptional(),
  disabled_tools: z.array(z.string()).exactOptional(),
  suspended: z.boolean().exactOptional(),
  instructions: Instructions.exactOptional(),
});
export type SettingsPatch = z.infer<typeof SettingsPatch>;

export const LocationHint = z.enum([
  "wnam",
  "enam",
  "sam",
  "weur",
  "eeur",
  "apac",
  "apac-ne",
  "apac-se",
  "oc",
  "afr",
  "me",
]);
export const JURISDICTIONS = ["eu", "us", "fedramp", "fedramp-high"] as const;

const PLACEMENT = {
  location_hint: LocationHint.optional(),
  jurisdiction: z.enum(JURISDICTIONS).optional(),
};

export const NewWorkspace = strict({
  id: WorkspaceId,
  ...SettingsPatch.shape,
  ...PLACEMENT,
  template: WorkspaceId.optional().describe("A workspace whose tasks and documents it starts with"),
});
export type NewWorkspace = z.infer<typeof NewWorkspace>;

export const Listing = z.object({
  id: z.string(),
  name: z.string(),
  created_at: z.string(),
  ...PLACEMENT,
});
export type Listing = z.infer<typeof Listing>;

/** What the directory knows of a workspace. */
export interface DirectoryEntry {
  objectId: string;
  listing: Listing;
  /** When an earlier workspace with this id was erased. */
  erasedAt?: number | null;
}
