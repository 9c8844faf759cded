import { Outlined } from "../ui/markdown.tsx";
import { KeptFileView } from "./kept-file.tsx";
import type { OpenDocument } from "./load.ts";

/** Whether a document is named like a file whose text is converted to Markdown. */
export function isConverted(id: string): boolean {
  return /\.(pdf|docx|xlsx|pptx|pptx|html?)$/i.test(id);
}

/** Source code and data would be mangled by being read as Markdown. The end of "Q3 plan v1.2" is no extension. */
function isProse(id: string): boolean {
  return !/\.[a-z][a-z\d]{0,9}$/i.test(id) || /\.(md|markdown)$/i.test(id) || isConverted(id);
}

export function DocumentText({ id, text }: { id: string; text: string }) {
  if (text === "") return <p class="faint">This document is empty.</p>;
  return isProse(id) ? <Outlined text={text} from={id} /> : <pre class="verbatim">{text}</pre>;
}

/** One version of a document. The text of a kept file is its caption. */
export function DocumentContent({
  doc_id,
  version,
  content,
  file,
}: Pick<OpenDocument, "doc_id" | "version" | "content" | "file">) {
  return (
    <>
      {file && <KeptFileView id={doc_id} version={version} file={file} />}
      {(content || !file) && <DocumentText id={doc_id} text={content} />}
    </>
  );
}
