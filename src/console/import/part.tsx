import type { ComponentChildren } from "preact";

interface Props {
  title: string;
  /** Shown beside the title, even while the part is folded. */
  note?: ComponentChildren;
  open?: boolean;
  children: ComponentChildren;
}

/** A part of the preview that can be folded away. */
export function Part({ title, note, open = true, children }: Props) {
  return (
    <details open={open} aria-label={title}>
      <summary>
        <b>{title}</b> <span class="faint">{note}</span>
      </summary>
      {children}
    </details>
  );
}
