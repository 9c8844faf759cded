/** Lines in the unified format. */
export function Diff({ lines }: { lines: string[] }) {
  return (
    <div class="diff">
      {lines.map((line) => {
        if (line.startsWith("+")) return <ins>{line}</ins>;
        if (line.startsWith("-")) return <del>{line}</del>;
        return <div class={line.startsWith("@") ? "faint" : ""}>{line}</div>;
      })}
    </div>
  );
}
