const KIB = 1024;
const MIB = 1024 * KIB;

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const DAY = 24 * 60 * MINUTE;

export const LIMITS = {
  titleCharacters: 500,
  nameCharacters: 100,
  docIdCharacters: 300,
  textBytes: 64 * KIB,
  labels: 50,
  blocked_by: 500,
  docs: 50,
  links: 50,
  urlCharacters: 2000,
  metadataKeys: 50,
  metadataValueCharacters: 500,
  checks: 50,
  paths: 100,
  /** After this many, a task waits for a person. */
  rejections: 3,
  instructionCharacters: 4000,
  batch: 200,
  documentBytes: 4 * MIB,
  /** Each match of an edit is a splice in memory and in history. */
  replacements: 100_000,
  fileBytes: 20 * MIB,
  /** The largest image that a model is shown. In base64 it is a third larger, and some models take no more than 5 MB. */
  imageBytes: 3 * MIB,
  unzippedBytes: 50 * MIB,
  /** These keep the parsers of uploaded files inside a Worker's memory. */
  zipEntries: 5000,
  workbookXmlBytes: 12 * MIB,
  workbookCells: 1_000_000,
  /** These two also hold for each slide of a presentation. */
  wordXmlBytes: 4 * MIB,
  wordXmlNodes: 150_000,
  pdfPages: 2000,
  pdfStreamBytes: 16 * MIB,
  htmlDepth: 1000,
  htmlNodes: 1_000_000,
  htmlCells: 200_000,
  importBytes: 50 * MIB,
  importTasks: 100_000,
  importWarnings: 200,
  requestBytes: 8 * MIB,
  requestDepth: 64,
  bodyPauseMs: 20 * SECOND,
  defaultPageRows: 25,
  pageRows: 200,
  pageBytes: 32 * KIB,
  exactTotal: 1000,
  groupedTasks: 10_000,

  idempotencyMs: DAY,
  retentionMs: 90 * DAY,
  defaultLeaseSeconds: 30 * 60,
  leaseSeconds: 24 * 60 * 60,
  waitSeconds: 25,
  /** After this many expired leases a task is handed out only by name. */
  lapses: 3,
  streams: 50,
  waits: 200,
  subscriptions: 1000,
  webhooks: 10,
  /** An OAuth grant ends when it has not been refreshed for this long. */
  grantIdleMs: 30 * DAY,
  sessionMs: 30 * DAY,
  /** A browser is signed out of its account when it has not come by for this long. */
  deviceIdleMs: 90 * DAY,
  auditMs: 400 * DAY,
  keysPerMember: 100,
  passkeys: 20,
  /** The workspaces that one account may make. */
  ownWorkspaces: 5,
  /** The workspaces that one account may be a member of. */
  memberships: 50,
} as const;

export function formatBytes(bytes: number): string {
  if (bytes % MIB === 0) return `${bytes / MIB} MiB`;
  if (bytes % KIB === 0) return `${bytes / KIB} KiB`;
  return `${bytes} bytes`;
}
