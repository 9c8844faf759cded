import { Refusal } from "../../../model/failure.ts";
import { formatBytes, LIMITS } from "../../../model/limits.ts";
import { type Archive, inflate } from "../../zip.ts";
import { parseXml, type XmlElement } from "./xml.ts";

export interface Relationship {
  /** The last word of the type's address, such as `styles` or `hyperlink`. */
  type: string;
  /** A path in the archive, or the address of something outside it. */
  target: string;
}

/** An XML file in the archive, with its relationships to others by their ids. */
export interface Part {
  root: XmlElement;
  relationships: Map<string | undefined, Relationship>;
}

/** Reads parts that will be in memory together, and refuses more of them than fit. */
export class PartReader {
  readonly #archive: Archive;
  readonly #subject: string;
  #bytes = 0;
  #nodes = 0;

  /** `subject` starts the message of a refusal: "The Word document". */
  constructor(archive: Archive, subject: string) {
    this.#archive = archive;
    this.#subject = subject;
  }

  get bytesRead(): number {
    return this.#bytes;
  }

  async read(path: string): Promise<Part> {
    const root = await this.#parse(path);
    const listPath = path.replace(/[^/]+$/, "_rels/$&.rels");
    const list = this.#archive.has(listPath) ? await this.#parse(listPath) : undefined;
    const relationships: Part["relationships"] = new Map();
    for (const { attributes } of list?.children ?? []) {
      const { Id = "", Type = "", Target = "" } = attributes;
      const type = Type.slice(Type.lastIndexOf("/") + 1);
      const isAddress = type === "hyperlink" || attributes.TargetMode === "External";
      relationships.set(Id, { type, target: isAddress ? Target : resolvePath(Target, path) });
    }
    return { root, relationships };
  }

  async readIfPresent(path: string | undefined): Promise<Part | undefined> {
    return path !== undefined && this.#archive.has(path) ? this.read(path) : undefined;
  }

  async #parse(path: string): Promise<XmlElement> {
    const entry = this.#archive.get(path);
    if (!entry) throw new Error(`The part ${path} is missing.`);
    this.#bytes += entry.uncompressedSize;
    if (this.#bytes > LIMITS.wordXmlBytes) {
      throw this.#tooLarge(`${formatBytes(LIMITS.wordXmlBytes)} of XML`);
    }
    return parseXml(await inflate(entry), () => {
      this.#nodes += 1;
      if (this.#nodes > LIMITS.wordXmlNodes)
        throw this.#tooLarge(`${LIMITS.wordXmlNodes} XML nodes`);
    });
  }

  #tooLarge(limit: string): Refusal {
    return new Refusal(
      "limit_exceeded",
      `${this.#subject} has more text and formatting than the limit of ${limit}. Split it, or save it as PDF.`,
    );
  }
}

function resolvePath(target: string, from: string): string {
  return new URL(target, `file:///${from}`).pathname.slice(1);
}

/** The path of the first part of a type that `part` refers to. */
export function relatedPath(part: Part | undefined, type: string): string | undefined {
  return part?.relationships.values().find((related) => related.type === type)?.target;
}

/** The address of a link, unless it leads to another place in the same file. */
export function linkAddress(part: Part, link: XmlElement | undefined): string | undefined {
  const related = part.relationships.get(link?.attributes["r:id"]);
  return related?.type === "hyperlink" ? related.target : undefined;
}
