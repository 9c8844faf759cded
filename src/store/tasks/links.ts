import { withoutRoot } from "../../model/document.ts";
import { type Link, linkKey } from "../../model/task-fields.ts";
import { fold } from "../../model/text.ts";
import {
  type Document,
  findDocumentPart,
  loadDocument,
  missingDocument,
  requireDocumentPart,
} from "../documents/document.ts";
import { requireSection, slug } from "../documents/sections.ts";
import { linkToSection, outlineReader, sectionNameOf } from "../spec/anchors.ts";
import { type Clause, clause, IN_LIST, type Sql } from "../sql.ts";
import { atOrBelow } from "./graph.ts";
import type { Task } from "./task.ts";

export function linkName(sql: Sql, document: Document, link: Link): string {
  const section = sectionNameOf(sql, link);
  return section === undefined ? document.path : `${document.path}#${section}`;
}

/** Gives the link to text that exists. */
export type LinkResolver = (name: string) => Link;

/** It remembers what it has read, so it serves one write in which no document changes. */
export function linkResolver(sql: Sql): LinkResolver {
  const outlines = outlineReader(sql);
  const known = new Map<string, Link>();
  const resolve = (name: string): Link => {
    const [document, sectionName] = requireDocumentPart(sql, name);
    if (sectionName === undefined) return [document.id];
    const outline = outlines(document);
    const section = requireSection(document.path, outline.sections(), sectionName);
    return linkToSection(sql, document, outline, section);
  };
  return (name) => {
    const link = known.get(name) ?? resolve(name);
    known.set(name, link);
    return link;
  };
}

/** Resolves an item of `links`, which may have been meant as a URL. */
export function resolveReference(sql: Sql, name: string, resolveLink: LinkResolver): Link {
  if (findDocumentPart(sql, name)) return resolveLink(name);
  throw missingDocument(sql, name).reworded(
    (text) =>
      `A link is a URL that starts with its scheme, such as https://, or the id of a document. ${text}`,
  );
}

/**
 * The links that a name means, though their text may be gone. A bare id means all to that document.
 * A section goes by its present name, or failing that by the one that it was linked under.
 */
export function linksNamed(sql: Sql, links: Link[], name: string): Link[] {
  const bare = (text: string) => slug(fold(text));
  const wanted = fold(withoutRoot(name));
  const goingBy = (sectionOf: (link: Link) => string | undefined) =>
    links.filter((link) => {
      const path = fold(loadDocument(sql, link[0])?.path ?? "");
      if (wanted === path) return true;
      return (
        wanted.startsWith(`${path}#`) &&
        bare(wanted.slice(path.length)) === bare(sectionOf(link) ?? "")
      );
    });
  const present = goingBy((link) => sectionNameOf(sql, link));
  return present.length > 0 ? present : goingBy(([, section]) => section);
}

/** The links to documents that are not in the trash. The others return if their document does. */
export function liveLinks(sql: Sql, links: Link[]) {
  return links.flatMap((link) => {
    const document = loadDocument(sql, link[0]);
    return document?.deleted_at === null
      ? { document, link, name: linkName(sql, document, link) }
      : [];
  });
}

const ANCESTORS_WITH_LINKS = `
  WITH RECURSIVE above(id, depth) AS (
    SELECT CAST(? AS INTEGER), 1
    UNION ALL SELECT parent_id, depth + 1 FROM above CROSS JOIN tasks USING (id) WHERE parent_id NOT NULL
  ) SELECT id, docs FROM above CROSS JOIN tasks USING (id) WHERE docs != '[]' ORDER BY depth`;

type Linking = Pick<Task, "id" | "docs" | "parent_id">;

/** The links in a task's spec by their keys: its own, then its ancestors', each with the nearest task that has it. */
export function specLinks(sql: Sql, task: Linking): Map<string, { link: Link; from: number }> {
  const rows =
    task.parent_id === null
      ? []
      : sql.all<{ id: number; docs: string }>(ANCESTORS_WITH_LINKS, task.parent_id);
  const ancestors = rows.map(
    ({ id, docs }): Omit<Linking, "parent_id"> => ({ id, docs: JSON.parse(docs) }),
  );
  const links = new Map<string, { link: Link; from: number }>();
  for (const { id, docs } of [task, ...ancestors]) {
    for (const link of docs)
      if (!links.has(linkKey(link))) links.set(linkKey(link), { link, from: id });
  }
  return links;
}

/** Selects the tasks whose spec has any of some links: those that link to them, and all below those. */
export function tasksFollowing(keys: string[]): Clause {
  return clause(
    atOrBelow(`SELECT task FROM task_links WHERE link ${IN_LIST}`),
    JSON.stringify(keys),
  );
}
