import type { ListItem } from "../office/blocks.ts";
import { formatNumber } from "../office/numerals.ts";
import type { Symbols } from "../office/symbols.ts";
import { child, childrenNamed, integerOf, isOn, valueAt, type XmlElement } from "../office/xml.ts";
import type { Omissions } from "../omissions.ts";
import { fontOf, inherited, type Styles } from "./styles.ts";

const LEVELS = [0, 1, 2, 3, 4, 5, 6, 7, 8];
const MAX_PATTERN_LENGTH = 255;
/** A bullet can be any text, such as `(a)` or `Note:`. A lone letter is a sign in some font. */
const TYPED_LABEL = /^(?!.*%\d)(?=.*[\p{L}\p{N}]).{2}/u;

interface Level {
  format: string;
  /** Such as `%1.%2`, where `%1` stands for the number of the first level. Or a bullet. */
  pattern: string;
  font: string | undefined;
  start: number;
  /** The list starts again at `start` where it first uses this level. */
  overridesStart: boolean;
  /** An item of a level less than this one starts the count again. */
  restartsBelow: number;
  /** Legal numbering shows every level in digits: 1.1 under Article I. */
  isLegal: boolean;
  paragraphStyle: string | undefined;
}

export interface List {
  /** Lists that are made from one definition share its count. */
  definition: XmlElement | undefined;
  levels: Level[];
}

/** The lists of numbering.xml, by the id that paragraphs name. */
export function readLists(root: XmlElement | undefined, styles: Styles): Map<string, List> {
  const byId = (name: string, id: string) =>
    new Map(childrenNamed(root, name).map((element) => [element.attributes[id], element]));
  const definitions = byId("abstractNum", "abstractNumId");
  const instances = byId("num", "numId");
  const definitionOf = (id?: string) =>
    definitions.get(valueAt(instances.get(id), "abstractNumId"));
  const lists = new Map<string, List>();
  for (const [id = "", instance] of instances) {
    // A definition may only point to a list style, whose own list has the levels.
    const listStyle = styles.chain(valueAt(definitionOf(id), "numStyleLink"));
    const linkedId = inherited(listStyle, "pPr", "numPr", "numId")?.attributes.val;
    const definition = definitionOf(linkedId ?? id);
    const levels = LEVELS.map((index) => readLevel(index, definition, instance));
    lists.set(id, { definition, levels });
  }
  // The id 0 takes a paragraph out of its style's list.
  lists.delete("0");
  return lists;
}

function readLevel(index: number, definition: XmlElement | undefined, instance: XmlElement): Level {
  const isThisLevel = ({ attributes }: XmlElement) => integerOf(attributes.ilvl) === index;
  const override = childrenNamed(instance, "lvlOverride").find(isThisLevel);
  const defined = childrenNamed(definition, "lvl").find(isThisLevel);
  const sources = [child(override, "lvl"), defined].filter((source) => source !== undefined);
  const setting = (name: string) => inherited(sources, name)?.attributes.val;
  const pattern = setting("lvlText");
  const startOverride = integerOf(valueAt(override, "startOverride"));
  // Word leaves out a start of 0. A level that has no pattern either is taken for a plain list.
  const defaultStart = pattern === undefined ? 1 : 0;
  return {
    format: numberFormatOf(inherited(sources, "numFmt")) ?? "decimal",
    pattern: pattern?.slice(0, MAX_PATTERN_LENGTH) ?? `%${index + 1}.`,
    font: fontOf(sources),
    start: startOverride ?? integerOf(setting("start")) ?? defaultStart,
    overridesStart: startOverride !== undefined,
    restartsBelow: integerOf(setting("lvlRestart")) ?? index,
    isLegal: isOn(inherited(sources, "isLgl")),
    paragraphStyle: setting("pStyle"),
  };
}

export function numberFormatOf(numFmt: XmlElement | undefined): string | undefined {
  const { val, format } = numFmt?.attributes ?? {};
  return val === "custom" ? (format ?? val) : val;
}

interface NumberingSources {
  lists: Map<string, List>;
  symbols: Symbols;
  omissions: Omissions;
}

/** Word stores no list numbers. This counts them as Word does, over paragraphs in their order. */
export class Numbering {
  readonly #document: NumberingSources;
  /** For each definition, the number that each level has reached. */
  readonly #counts = new Map<List["definition"], (number | undefined)[]>();
  readonly #usedLevels = new Set<Level>();

  constructor(document: NumberingSources) {
    this.#document = document;
  }

  /** Counts a paragraph, which is given with its styles. Returns nothing if it is in no list. */
  next(sources: XmlElement[]): ListItem | undefined {
    const id = inherited(sources, "pPr", "numPr", "numId")?.attributes.val;
    const list = this.#document.lists.get(id ?? "");
    if (!list) return undefined;
    const index = levelIndexOf(sources, list);
    const level = list.levels[index];
    if (!level) return undefined;
    const counts = this.#advance(list, level, index);
    const depth = Math.max(index, depthOfStyle(sources));
    if (level.format === "bullet" && !TYPED_LABEL.test(level.pattern)) {
      const tick = this.#document.symbols.tickOf(level.pattern, level.font);
      return { level: depth, isBullet: true, label: tick ?? "" };
    }
    const label = this.#label(list, level, counts);
    return label === "" ? undefined : { level: depth, isBullet: false, label };
  }

  #advance(list: List, level: Level, index: number): (number | undefined)[] {
    const previous = this.#counts.get(list.definition) ?? [];
    const restarts = level.overridesStart && !this.#usedLevels.has(level);
    this.#usedLevels.add(level);
    const counts = list.levels.map(({ start, restartsBelow }, other) => {
      const count = previous[other];
      // A level that was skipped counts as begun: after a first item of 1.1 comes 2.
      if (other < index) return count ?? start;
      if (other > index) return index < restartsBelow ? undefined : count;
      return count === undefined || restarts ? start : count + 1;
    });
    this.#counts.set(list.definition, counts);
    return counts;
  }

  #label(list: List, level: Level, counts: (number | undefined)[]): string {
    const label = level.pattern.replace(/%([1-9])/g, (_, digit: string) => {
      const index = Number(digit) - 1;
      const { format, start } = list.levels[index] ?? level;
      if (format === "bullet") return "";
      const isDigits = level.isLegal && format !== "decimalZero";
      const count = counts[index] ?? start;
      return formatNumber(count, isDigits ? "decimal" : format, this.#document.omissions);
    });
    return label.replace(/\s+/g, " ").trim();
  }
}

/** Word's styles List Bullet 2, List Number 3 and so on look nested, but each is a list of its own. */
function depthOfStyle([, style]: XmlElement[]): number {
  const digit = /^List (?:Bullet|Number) ([2-5])$/i.exec(valueAt(style, "name") ?? "")?.[1];
  return digit ? Number(digit) - 1 : 0;
}

/** The nearest source decides: by naming a level, or by being the style that a level names. */
function levelIndexOf(sources: XmlElement[], { levels }: List): number {
  for (const source of sources) {
    const { styleId } = source.attributes;
    const linked = levels.findIndex(({ paragraphStyle }) => styleId && paragraphStyle === styleId);
    const index = linked >= 0 ? linked : integerOf(valueAt(source, "pPr", "numPr", "ilvl"));
    if (index !== undefined) return index;
  }
  return 0;
}
