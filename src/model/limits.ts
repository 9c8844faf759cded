const KIB = 1024;
const MIB = 1024 * KIB;

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const DAY = 24 * 60 * MINUTE;

/** `npm run reference` makes docs/limits.md from the headings and comments here, so each limit needs one. */
export const LIMITS = {
  // Tasks
  /** A task's title, or one of its checks. */
  titleCharacters: 500,
  /** A name, a label or a metadata key. */
  nameCharacters: 100,
  /** A document's id, or one of a task's paths. */
  docIdCharacters: 300,
  /** A description or a note. */
  textBytes: 64 * KIB,
  /** Labels on a task. */
  labels: 50,
  /** Blockers of a task. */
  blocked_by: 500,
  /** Documents or sections that a task links to in `docs`. */
  docs: 50,
  /** Entries in a task's `links`. */
  links: 50,
  /** A URL in a task's `links`. */
  urlCharacters: 2000,
  /** Metadata keys on a task. */
  metadataKeys: 50,
  /** A metadata value. */
  metadataValueCharacters: 500,
  /** Checks on a task. */
  checks: 50,
  /** Paths on a task. */
  paths: 100,
  /** Rejections of a task, after which it waits for a person. */
  rejections: 3,
  /** A workspace's instructions for models. */
  instructionCharacters: 4000,
  /** Tasks or changes named in one call. */
  batch: 200,

  // Documents and files
  /** A document's text. */
  documentBytes: 4 * MIB,
  /** Replacements in one edit. Each is a splice in memory and in history. */
  replacements: 100_000,
  /** An uploaded file. */
  fileBytes: 20 * MIB,
  /** The largest image that a model is shown. In base64 it is a third larger, and some models take no more than 5 MB. */
  imageBytes: 3 * MIB,
  /** An uploaded file, once unzipped. */
  unzippedBytes: 50 * MIB,

  // Parts of a file, so that its parser fits in a Worker's memory
  /** Files in a zip, including a Word, PowerPoint or Excel file. */
  zipEntries: 5000,
  /** The XML of a workbook: about 160,000 filled cells. Save a larger backlog as CSV. */
  workbookXmlBytes: 12 * MIB,
  /** Cells in a workbook, counting the empty ones before the last value. */
  workbookCells: 1_000_000,
  /** The XML of a Word file, or of one slide. */
  wordXmlBytes: 4 * MIB,
  /** Elements in that XML: about 29,000 short paragraphs or table cells. */
  wordXmlNodes: 150_000,
  /** Pages in a PDF. */
  pdfPages: 2000,
  /** One stream of a PDF. */
  pdfStreamBytes: 16 * MIB,
  /** The content of a PDF's page. Past this its text is still read, but not its drawings or the lines of its tables. */
  pdfDrawingBytes: MIB,
  /** One string in a PDF, or one list on a page. */
  pdfOperandBytes: MIB,
  /** The text on one page of a PDF. */
  pdfPageTextBytes: 2 * MIB,
  /** Levels of nesting in an HTML page. */
  htmlDepth: 1000,
  /** Tags and pieces of text in an HTML page. */
  htmlNodes: 1_000_000,
  /** Table cells in an HTML page. */
  htmlCells: 200_000,

  // Imports
  /** An imported backlog. */
  importBytes: 50 * MIB,
  /** Tasks in one import. */
  importTasks: 100_000,
  /** Warnings that an import lists. */
  importWarnings: 200,

  // Requests and results
  /** A request's body, unless it is a file. */
  requestBytes: 8 * MIB,
  /** Levels of nesting in a request's JSON. */
  requestDepth: 64,
  /** Values in a request's JSON, or in one record of a file. 200 tasks with every list full have about 175,000. */
  jsonValues: 200_000,
  /** A body that is read at once. A larger one needs a valid credential, and waits for memory. */
  smallBodyBytes: 64 * KIB,
  /** How long a large call or a download waits for memory before it gets 503. */
  callQueueMs: 8 * SECOND,
  /** How long an upload, an import or a restore waits for memory before it gets 503. */
  fileQueueMs: 30 * SECOND,
  /** The least rate of a large transfer, while another workspace waits for its memory. */
  leastBytesPerSecond: 256 * KIB,
  /** How far such a transfer may fall behind that rate. */
  transferGraceMs: 5 * SECOND,
  /** A pause in a request's body. A body of up to 64 KiB must arrive whole in this time. */
  bodyPauseMs: 20 * SECOND,
  /** Rows in a page, unless `limit` is given. */
  defaultPageRows: 25,
  /** Rows in a page. */
  pageRows: 200,
  /** The content of a page. Also all the evidence of a task. */
  pageBytes: 32 * KIB,
  /** The largest `total` that is exact. Past it, `total_is_lower_bound` is set. */
  exactTotal: 1000,
  /** Hits in tasks, or in documents, that `search` weighs. Past it, hits in titles come first, then the newest. */
  weighedHits: 1000,
  /** The newest hits in titles that it then compares, to put the shortest title first. */
  comparedTitles: 300,
  /** The words that `search` tries for a beginning that occurs thousands of times. */
  wordsPerBeginning: 32,
  /** Tasks that `group_by` counts. */
  groupedTasks: 10_000,
  /** The tasks that `group_by` counts when it groups by label, or filters by label or metadata. Each has to be looked up. */
  groupedTasksWithLabels: 2500,
  /** How long an idempotency key is remembered. */
  idempotencyMs: DAY,
  /** How long history, earlier versions and the trash are kept. */
  retentionMs: 90 * DAY,

  // Claims
  /** A lease, unless `lease_seconds` is given. */
  defaultLeaseSeconds: 30 * 60,
  /** The longest lease. */
  leaseSeconds: 24 * 60 * 60,
  /** The longest that `claim_task` waits for work. */
  waitSeconds: 25,
  /** Expired leases in a row, after which a task is stalled and is handed out only by its id. */
  lapses: 3,

  // Live updates
  /** Open streams of a credential. */
  streams: 50,
  /** Waiting `claim_task` calls of a credential. */
  waits: 200,
  /** Resource subscriptions of a credential, in the 2025 revisions of MCP. */
  subscriptions: 1000,
  /** Webhooks of a workspace. */
  webhooks: 10,

  // People
  /** An OAuth grant ends when it has not been refreshed for this long. */
  grantIdleMs: 30 * DAY,
  /** A browser's session in one workspace. */
  sessionMs: 30 * DAY,
  /** A browser is signed out of its account when it has not come by for this long. */
  deviceIdleMs: 90 * DAY,
  /** How long the audit log is kept. */
  auditMs: 400 * DAY,
  /** Keys of a member who is not an admin. */
  keysPerMember: 100,
  /** Passkeys of an account. */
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
