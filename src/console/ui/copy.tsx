import { Check, Copy } from "lucide-preact";
import { useRef, useState } from "preact/hooks";

export function Copyable({ text, name }: { text: string; name: string }) {
  const [copied, setCopied] = useState<string>();
  const code = useRef<HTMLElement>(null);
  async function copy() {
    // A page on plain HTTP has no clipboard, so the text is left selected too.
    if (code.current) getSelection()?.selectAllChildren(code.current);
    await navigator.clipboard?.writeText(text).then(() => setCopied(text));
  }
  return (
    <div class="copyable">
      <code ref={code}>{text}</code>
      <button type="button" class="icon" aria-label={`Copy ${name}`} onClick={copy}>
        {copied === text ? <Check /> : <Copy />}
      </button>
    </div>
  );
}
