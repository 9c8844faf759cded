import type { Status } from "../../model/task.ts";
import { quote } from "../../model/text.ts";
import type { Row } from "./columns.ts";
import { type Draft, keep } from "./draft.ts";
import { type JiraHeadings, LANGUAGES } from "./languages.ts";
import { HEADINGS } from "./sheet.ts";
import { addChecksAndLinks, draftOf, setRowStatus, type TableFormat } from "./table-format.ts";
import { bare, setPriority, statusNamed, vocabulary } from "./words.ts";

const ENGLISH: JiraHeadings = {
  title: "Summary",
  id: "Issue key, Key",
  alias: "Issue id",
  type: "Issue Type, Work type",
  description: "Description",
  status: "Status",
  status_category: "Status Category",
  resolution: "Resolution",
  priority: "Priority",
  assignee: "Assignee",
  labels: "Labels",
  notes: "Comment",
  due: "Due date",
  start: "Start date, Target start",
  checks: "Acceptance Criteria",
  created_at: "Created",
  updated_at: "Updated",
  completed_at: "Resolved",
  parent: "Parent key, Parent, Parent id, Epic Link",
};

/** An export mixes languages, as some of its headings are never translated. */
const TRANSLATIONS = [ENGLISH, ...LANGUAGES.map(({ jira }) => jira)];
// Object.keys forgets the type of the keys.
const USES = Object.keys(ENGLISH) as (keyof JiraHeadings)[];

/** Such as `Custom field (Start date)` and `Inward issue link (Blocks)`. */
const WRAPPED = /^([^(]{1,60})\((.+)\)$/;
const CUSTOM_FIELD =
  /custom field|benutzerdef|personali[sz]|personnalis|aangepast|niestandard|пользовательск/i;
const BLOCKS = /^(blo[ckq]|блок)/i;
const INWARD =
  /inward|eingehend|innen|entra|intern|ingresso|inkomend|binnen|przychodz|wewn|(?<!ис)вход/i;
const OUTWARD =
  /outward|ausgehend|außen|sali|sort|e[xs]tern|usc|saída|uitgaand|buiten|wychodz|zewn|исход/i;

/** In Jira's older scale, Blocker is above Critical. */
const SCALE = vocabulary([
  [
    4,
    "Critical, Kritisch, Crítica, Crítico, Critique, Critica, Critico, Kritiek, Krytyczny, Критический",
  ],
]);
const EPIC = /^(epic[ao]?|épic[ao]|épique|epopée|épopée|epik|эпик)$/i;

export const JIRA: TableFormat = {
  name: "jira",
  matches(header) {
    const present = new Set(header.map(bare));
    const hasAny = (headings: string) => headings.split(", ").some((one) => present.has(bare(one)));
    if (hasAny("Summary")) return hasAny("Issue key, Issue id");
    const isTranslated = LANGUAGES.some(
      ({ jira }) => hasAny(jira.title) && hasAny(`${jira.id}, ${jira.alias}, Issue key`),
    );
    // A sheet with a title of its own may have a summary and a key as well.
    return isTranslated && !hasAny(HEADINGS.title);
  },
  linksByIdOnly: true,
  alternatives: ["parent", "start"],
  headings: {
    ...Object.fromEntries(USES.map((use) => [use, TRANSLATIONS.map((one) => one[use]).join(", ")])),
    blocked_by: "Inward issue link (Blocks)",
    blocks: "Outward issue link (Blocks)",
    archived: "Archived, Archived date",
    ignore:
      "Project key, Project type, Project lead, Project lead id, Project description, Project url, Assignee Id, Reporter Id, Creator Id, Watchers, Watchers Id, Votes, Last Viewed, Parent summary, Status Category Changed, Rank",
  },
  respell(heading) {
    const [, kind = "", name = ""] = WRAPPED.exec(heading.trim()) ?? [];
    if (CUSTOM_FIELD.test(kind)) return CUSTOM_FIELDS.has(bare(name)) ? name : heading;
    if (BLOCKS.test(name) && INWARD.test(kind)) return "Inward issue link (Blocks)";
    if (BLOCKS.test(name) && OUTWARD.test(kind)) return "Outward issue link (Blocks)";
    return heading;
  },
  doubt(columns) {
    const link = columns.unmapped().find(({ name }) => /\(blocks\)$/i.test(name));
    if (!link) return undefined;
    return `The direction of the links in ${quote(link.name)} is not known, so they are in the descriptions. Use columns to read it as blocked_by or blocks.`;
  },
  read(rows, into) {
    for (const row of rows) {
      const draft = draftOf(row);
      draft.alias = row.one("alias");
      draft.id ||= draft.alias;
      // A label has no spaces. The export of the current fields puts them all in one cell.
      draft.labels = row.all("labels").flatMap((cell) => cell.split(/[\s,]+/));
      draft.notes = row.all("notes").map(noteOf);
      setProgress(draft, row);
      setPriority(draft, row.one("priority"), SCALE);
      if (row.columns.has("type"))
        draft.own = { ...draft.own, is_project: EPIC.test(row.one("type")) };
      keep(draft, row.columns.nameOf("type"), row.one("type"));
      addChecksAndLinks(draft, row);
      into.add(draft, row);
    }
  },
};

/** The custom fields that are read. A team's own field called Status is not the status. */
const CUSTOM_FIELDS = vocabulary([
  [true, "Epic Link, Rank"],
  ...TRANSLATIONS.map(({ start, checks }): [boolean, string] => [true, `${start}, ${checks}`]),
]);

function setProgress(draft: Draft, row: Row): void {
  const word = row.one("status");
  const resolution = row.one("resolution");
  const status = statusOf(row);
  setRowStatus(draft, row, word, status);
  // One status covers work that was done and work that was dropped, so the resolution is listed.
  if (
    status === "cancelled" &&
    statusNamed(resolution) === status &&
    statusNamed(word) !== status
  ) {
    draft.statusWord = { value: resolution, known: true };
  }
  if (!/^(done|unresolved)$/i.test(resolution)) keep(draft, "Resolution", resolution);
}

/** The category says whether an issue is finished; its status and resolution say how. */
function statusOf(row: Row): Status | undefined {
  const named = statusNamed(row.one("status"));
  const outcome = statusNamed(row.one("resolution"));
  const dated = row.one("completed_at") ? "completed" : undefined;
  const broad = statusNamed(row.one("status_category")) ?? named ?? outcome ?? dated;
  if (broad !== "completed") return named === "waiting" ? named : broad;
  return named === "cancelled" || outcome === "cancelled" ? "cancelled" : "completed";
}

function noteOf(comment: string): Draft["notes"][number] {
  const [lead = "", at = "", author = ""] = /^(\d[^;\n]{5,40});([^;\n]*);/.exec(comment) ?? [];
  return { author, at: at.trim(), text: comment.slice(lead.length).trim() };
}
