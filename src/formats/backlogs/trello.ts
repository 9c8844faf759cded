import { Refusal } from "../../model/failure.ts";
import type { ImportedField } from "../../model/import.ts";
import { formatBytes, LIMITS } from "../../model/limits.ts";
import { isOpen } from "../../model/task.ts";
import { clip } from "../../model/text.ts";
import type { Collector } from "./collector.ts";
import { addCriteria } from "./criteria.ts";
import { addLink, type Draft, keep, newDraft } from "./draft.ts";
import { setArchivedStatus } from "./holds.ts";
import { type Entry, entryOf, jsonValues, listOf, plain, textAt, unknownJson } from "./json.ts";
import { PackedList } from "./packed-list.ts";
import { RECORD_CHARACTERS, recordTooLong } from "./pieces.ts";
import { setPriority, setStatus } from "./words.ts";

const LISTS = ["cards", "lists", "members", "labels", "customFields", "checklists", "actions"];
const PATHS = ["$.closed", ...LISTS.map((name) => `$.${name}.*`)];

/** What cards refer to stays in memory until the last card is read, beside the tasks made of it. */
const MOST_RELATED_BYTES = 32 * 1024 * 1024;
const BYTES_AN_ENTRY = 100;

/** Other checklists are steps, for which nobody should have to give evidence. */
const CRITERIA = /acceptance|criteria|definition of done|^(ac|dod)$/i;

const ABSENT: ImportedField[] = ["parent", "blocked_by", "docs"];
const PRIORITY = /^priority$/i;

type Part = { comment: Draft["notes"][number] } | { checklist: Entry };

/** A board's export, held whole because its keys come in any order. */
class Board {
  isClosed = false;
  hasLists = false;
  hasPriorities = false;
  readonly cards = new PackedList<Entry>();
  readonly closedLists = new Set<string>();
  readonly #names = new Map<string, string>();
  readonly #parts = new PackedList<Part>();
  readonly #partsByCard = new Map<string, number[]>();
  #cardCount = 0;
  #indexBytes = 0;

  add(kind: string, value: unknown): void {
    const entry = entryOf(value);
    if (kind === "closed") this.isClosed = value === true;
    else if (kind === "cards") this.#addCard(entry);
    else if (kind === "checklists") this.#addPart(textAt(entry, "idCard"), { checklist: entry });
    else if (kind === "actions") this.#addAction(entry);
    else this.#addName(kind, entry);

    const related = this.#parts.bytes + this.#indexBytes;
    if (related <= MOST_RELATED_BYTES && this.cards.bytes <= LIMITS.importBytes) return;
    const message = `The board holds more text than one import takes: ${formatBytes(MOST_RELATED_BYTES)} of comments and checklists, or ${formatBytes(LIMITS.importBytes)} of cards. Split the board.`;
    throw new Refusal("limit_exceeded", message);
  }

  #addCard(card: Entry): void {
    if (!("name" in card && "idList" in card)) throw unknownJson();
    // One card past the limit is enough for the collector to refuse the file.
    if (this.#cardCount++ <= LIMITS.importTasks) this.cards.push(card);
  }

  #addAction(action: Entry): void {
    if (!/^(commentCard|copyCommentCard)$/.test(textAt(action, "type"))) return;
    const author = nameOf(action.memberCreator);
    const comment = { author, at: textAt(action, "date"), text: textAt(action.data, "text") };
    this.#addPart(textAt(entryOf(action.data).card, "id"), { comment });
  }

  #addPart(card: string, part: Part): void {
    const places = this.#partsByCard.get(card) ?? [];
    places.push(this.#parts.push(part));
    this.#partsByCard.set(card, places);
    this.#indexBytes += BYTES_AN_ENTRY + card.length;
  }

  #addName(kind: string, entry: Entry): void {
    const id = textAt(entry, "id");
    const name = nameOf(entry);
    this.#names.set(`${kind} ${id}`, clip(name, LIMITS.titleCharacters));
    this.#indexBytes += BYTES_AN_ENTRY + 2 * (id.length + name.length);
    this.hasLists ||= kind === "lists";
    if (kind === "lists" && entry.closed === true) this.closedLists.add(id);
    if (kind !== "customFields") return;
    this.hasPriorities ||= PRIORITY.test(name);
    for (const option of listOf(entry.options)) this.#addName("options", entryOf(option));
  }

  /** The names of those with the given id or ids. */
  names(kind: string, ids: unknown): string[] {
    return [...new Set(listOf(ids))].flatMap((id) => this.#names.get(`${kind} ${plain(id)}`) ?? []);
  }

  /** A card's comments and checklists. They are handed out once, though an id may repeat. */
  takeParts(card: string, row: number): Part[] {
    const places = this.#partsByCard.get(card) ?? [];
    this.#partsByCard.delete(card);
    let characters = 0;
    return places.map((place) => {
      const part = this.#parts.at(place);
      characters += JSON.stringify(part).length;
      if (characters > RECORD_CHARACTERS) throw recordTooLong(row, "Remove some of its comments.");
      return part;
    });
  }
}

/** Of a member, a list, a label, which may have only a colour, or a custom field or its option. */
function nameOf(entry: unknown): string {
  const names = ["fullName", "username", "name", "color"].map((field) => textAt(entry, field));
  return textAt(entryOf(entry).value, "text") || (names.find(Boolean) ?? "");
}

export function readTrello(pieces: Iterable<string>, into: Collector): ImportedField[] {
  const board = new Board();
  for (const { under, value } of jsonValues(pieces, PATHS)) board.add(under, value);
  if (!board.hasLists || board.cards.bytes === 0) throw unknownJson();
  into.ownDefaults = { start: null, links: [], checks: [] };
  for (const card of board.cards.drain()) into.add(draftOf(card, board, into.count + 1));
  return board.hasPriorities ? ABSENT : [...ABSENT, "priority"];
}

function draftOf(card: Entry, board: Board, row: number): Draft {
  const text = (name: string) => textAt(card, name);
  const [assignee = "", ...others] = board.names("members", card.idMembers);
  const draft = newDraft(row, {
    // The short link is in the card's URL. Its number is unique only on one board, and changes with it.
    id: text("shortLink") || text("id"),
    title: text("name"),
    description: text("desc"),
    labels: [...listOf(card.labels).map(nameOf), ...board.names("labels", card.idLabels)],
    assignee,
    due: text("due"),
    start: text("start"),
    created_at: createdAt(text("id")),
    updated_at: text("dateLastActivity"),
    completed_at: text("dateCompleted") || text("dateClosed"),
  });
  setProgress(draft, card, board);
  keep(draft, "Also assigned", others.join(", "));
  for (const item of listOf(card.customFieldItems)) addCustomField(draft, entryOf(item), board);

  addLink(draft, "URL", text("url") || text("shortUrl"));
  for (const attachment of listOf(card.attachments)) {
    const url = textAt(attachment, "url");
    addLink(draft, "Attachment", url);
    const name = textAt(attachment, "name");
    if (!url.endsWith(name)) keep(draft, "Attachment", `${name} ${url}`.trim());
  }

  const parts = board.takeParts(text("id"), row);
  const checklists = parts.flatMap((part) => ("checklist" in part ? [part.checklist] : []));
  addChecklists(draft, checklists.length > 0 ? checklists : listOf(card.checklists));
  draft.notes = parts.flatMap((part) => ("comment" in part ? [part.comment] : []));
  draft.notes.sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
  const comments = Number(textAt(card.badges, "comments"));
  if (comments > draft.notes.length) {
    draft.warnings.push(
      `The file has ${draft.notes.length} of the card's ${comments} comments, as Trello exports only a board's latest actions.`,
    );
  }
  return draft;
}

/** An id starts with the second at which it was made, in hexadecimal. */
function createdAt(id: string): string {
  if (!/^[\da-f]{24}$/.test(id)) return "";
  return new Date(1000 * Number.parseInt(id.slice(0, 8), 16)).toISOString();
}

function setProgress(draft: Draft, card: Entry, board: Board): void {
  const [list = ""] = board.names("lists", card.idList);
  const isInClosedList = board.closedLists.has(textAt(card, "idList"));
  const set =
    card.closed === true || isInClosedList || board.isClosed ? setArchivedStatus : setStatus;
  set(draft, list, card.dueComplete === true ? "completed" : undefined);
  if (card.dueComplete === true) draft.statusWord = undefined;
  // A template, a separator, or a link to a board or to another card is not itself work.
  const role = card.isTemplate === true ? "template" : textAt(card, "cardRole");
  if (role === "" || role === "link" || draft.isArchived || !isOpen(draft.status)) return;
  draft.status = "waiting";
  draft.statusWord = undefined;
  draft.warnings.push(`The card is a ${clip(role, 20)} card, so the task is waiting.`);
}

function addCustomField(draft: Draft, item: Entry, board: Board): void {
  const [name = "Custom field"] = board.names("customFields", item.idCustomField);
  const [option] = board.names("options", item.idValue);
  const value = option ?? plain(Object.values(entryOf(item.value)));
  // A number could be on any scale, so only words are known.
  if (PRIORITY.test(name)) setPriority(draft, value, new Map());
  else keep(draft, name, value);
}

function addChecklists(draft: Draft, checklists: unknown[]): void {
  for (const checklist of byPosition(checklists)) {
    const name = textAt(checklist, "name") || "Checklist";
    const items = byPosition(listOf(checklist.checkItems)).map((item) => {
      const due = textAt(item, "due");
      const box = item.state === "complete" ? "[x]" : "[ ]";
      return `- ${box} ${textAt(item, "name")}${due && ` (due ${due})`}`;
    });
    if (CRITERIA.test(name)) addCriteria(draft, name, items.join("\n"));
    else keep(draft, name, items.join("\n"));
  }
}

function byPosition(items: unknown[]): Entry[] {
  return items.map(entryOf).sort((a, b) => Number(textAt(a, "pos")) - Number(textAt(b, "pos")));
}
