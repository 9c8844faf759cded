import { Outlined } from "../ui/markdown.tsx";

/** Source code and data would be mangled by being read as Markdown. The end of "Q3 plan v1.2" is no extension. */
function isProse(id: string): boolean {
  return !/\.[a-z][a-z\d]{0,9}$/i.test(id) || /\.(md|markdown|pdf|docx|xlsx|html?)$/i.test(id);
}

export function DocumentText({ id, text }: { id: string; text: string }) {
  if (text === "") return <p class="faint">This document is empty.</p>;
  return isProse(id) ? <Outlined text={text} from={id} /> : <pre class="verbatim">{text}</pre>;
}
