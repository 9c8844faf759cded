import { keyOf, taskRef } from "../../model/item.ts";
import { LIMITS } from "../../model/limits.ts";
import { taskId } from "../../model/task.ts";
import { type Link, linkKey } from "../../model/task-fields.ts";
import { listSome, quote } from "../../model/text.ts";
import type { Writing } from "../context.ts";
import type { Document } from "../documents/document.ts";
import { readText } from "../documents/pieces.ts";
import {
  type Outline,
  outlineOfText,
  type Section,
  sectionsNamed,
  trailKey,
} from "../documents/sections.ts";
import { applySplices, type Splice } from "../documents/splices.ts";
import type { Sql } from "../sql.ts";
import { liveLinks, tasksFollowing } from "../tasks/links.ts";
import { mentions } from "../tasks/relations.ts";
import {
  type Anchor,
  anchoredText,
  anchorOf,
  anchorRow,
  anchorsIn,
  type Place,
  placesIn,
  sectionAmong,
  sectionInPlace,
} from "./anchors.ts";
import { forgetEarlierTexts, IS_WATCHING, recordDrift, type Watcher } from "./drift.ts";
import { sectionFollower } from "./follow.ts";
// What a write to a document means for the tasks that link to it.

/** Moves the document's anchors, and records drift where their text has changed. `reverse` leads back to the earlier text. */
export function followDocument(
  tx: Writing,
  earlier: Document,
  document: Document,
  reverse: Splice[],
): void {
  const wasLive = earlier.deleted_at === null;
  const isLive = document.deleted_at === null;
  const anchors = reverse.length > 0 || wasLive !== isLive ? anchorsIn(tx.sql, document.id) : [];
  if (anchors.length === 0) return;

  // A permanent delete has emptied the row by now, and has not yet erased the pieces.
  const text = readText(tx.sql, (document.purged_at ? earlier : document).layout);
  const after = outlineOfText(text);
  const before = reverse.length > 0 ? outlineOfText(applySplices(text, reverse)) : after;
  const move = anchors.some(({ place }) => place) ? anchorMover(before, after) : undefined;

  for (const anchor of anchors) {
    const moved = move?.(anchor) ?? { ...anchor };
    const texts = {
      before: wasLive ? anchoredText(before, anchor) : undefined,
      after: isLive ? anchoredText(after, moved) : undefined,
    };
    if (texts.before !== texts.after) {
      moved.changed_at = tx.now;
      tx.change.changedLinks.push(anchor.link);
      const watchers = watchersOf(tx.sql, anchor.key);
      recordDrift(tx.sql, watchers, { part: anchor.key, ...texts }, tx.claim?.id);
      for (const { id } of watchers) tx.change.touched.add(keyOf(taskRef(id)));
    }
    tx.sql.update("anchors", anchor.id, anchorRow(anchor), anchorRow(moved));
  }
}

function anchorMover(before: Outline, after: Outline): (anchor: Anchor) => Anchor {
  const follow = sectionFollower(before, after);
  const placeOf = placesIn(after);
  return (anchor) => {
    if (!anchor.place) return { ...anchor };
    const old = anchor.gone ? undefined : sectionInPlace(before, anchor.place);
    // A heading that no longer counts is not followed, and is there for as long as it keeps its place.
    if (old && !before.sections().includes(old))
      return { ...anchor, gone: sectionInPlace(after, anchor.place) ? 0 : 1 };
    const section = old ? follow(old) : returnedSection(anchor.place, before, after);
    return section ? { ...anchor, place: placeOf(section), gone: 0 } : { ...anchor, gone: 1 };
  };
}

/** A section that was gone is back if this write has added one in its place, or one of its name. */
function returnedSection(place: Place, before: Outline, after: Outline): Section | undefined {
  const named = (outline: Outline) => sectionsNamed(outline.sections(), place.name);
  const repeats = (outline: Outline) =>
    outline.sections().filter((section) => trailKey(section) === trailKey(place));
  if (repeats(after).length > repeats(before).length)
    return sectionAmong(after.sections(), place) ?? repeats(after).at(-1);
  return named(before).length === 0 ? named(after)[0] : undefined;
}

function watchersOf(sql: Sql, key: string): Watcher[] {
  const following = tasksFollowing([key]);
  return sql.all<Watcher>(
    `SELECT id, claim FROM tasks WHERE id IN (${following.sql}) AND ${IS_WATCHING}`,
    ...following.values,
  );
}

/** The tasks, outside the trash, that have any of some links in their spec. */
function tasksWithLinks(sql: Sql, links: Link[]): number[] {
  const following = tasksFollowing(links.map(linkKey));
  return sql.column<number>(
    `SELECT id FROM tasks WHERE id IN (${following.sql}) AND deleted_at IS NULL`,
    ...following.values,
  );
}

/** Those of some links whose sections no longer exist, each with its name and the tasks that have it. */
export function brokenLinks(sql: Sql, links: Link[]): { name: string; tasks: string }[] {
  const distinct = new Map(links.map((link) => [linkKey(link), link]));
  const gone = [...distinct.values()].filter((link) => anchorOf(sql, link)?.gone);
  return liveLinks(sql, gone).flatMap(({ link, name }) => {
    const tasks = tasksWithLinks(sql, [link]).map(taskId);
    return tasks.length > 0 ? { name, tasks: listSome(tasks, 5) } : [];
  });
}

/** What the editor is told of the tasks whose linked text a write has changed. */
export function effectsOnTasks({ sql, change }: Writing) {
  const affected = change.changedLinks.length > 0 ? tasksWithLinks(sql, change.changedLinks) : [];
  if (affected.length === 0) return undefined;
  const links = brokenLinks(sql, change.changedLinks).slice(0, LIMITS.docs);
  const broken = links.map(({ name, tasks }) => `${quote(name)} (${tasks})`);
  return {
    affects: mentions(sql, affected),
    affects_count: affected.length,
    broken_links: links.length > 0 ? links.map(({ name }) => name) : undefined,
    warning:
      broken.length > 0
        ? `This removed sections that tasks link to: ${listSome(broken, 5)}. Put them back, or change those tasks' links.`
        : undefined,
  };
}

/** Call when a document is erased: its anchors and snapshots hold some of its text. */
export function eraseAnchors(sql: Sql, document: number): void {
  forgetEarlierTexts(sql, document);
  sql.run("DELETE FROM anchors WHERE document = ?", document);
}
