import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";

interface ButtonProps {
  name: string;
  class?: string;
  multiple?: boolean;
  onFiles(files: File[]): void;
  children: ComponentChildren;
}

export function FileButton({ name, multiple, onFiles, ...rest }: ButtonProps) {
  const input = useRef<HTMLInputElement>(null);
  function chosen({ currentTarget }: { currentTarget: HTMLInputElement }) {
    onFiles([...(currentTarget.files ?? [])]);
    currentTarget.value = "";
  }
  return (
    <>
      <button type="button" aria-label={name} onClick={() => input.current?.click()} {...rest} />
      <input ref={input} type="file" hidden multiple={multiple} onChange={chosen} />
    </>
  );
}
