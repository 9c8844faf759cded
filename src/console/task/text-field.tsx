import type { ComponentChildren } from "preact";
import type { TaskDetail } from "../../model/task-views.ts";
import { useBackend } from "../data/backend.ts";
import { EditableText, type StoredText } from "../ui/editable-text.tsx";
import { loadTask } from "./load.ts";

interface Props {
  task: TaskDetail;
  name: "title" | "description";
  /** How it looks when it is not being edited. */
  children: ComponentChildren;
}

export function TextField({ task, name, children }: Props) {
  const backend = useBackend();
  async function load(): Promise<StoredText> {
    const { task: latest } = await loadTask(backend, task.id);
    function replace(text: string) {
      const edit = text || name === "title" ? { [name]: text } : { clear: [name] };
      return backend.write("update_task", {
        task_id: task.id,
        expected_version: latest.version,
        ...edit,
      });
    }
    return { text: latest[name] ?? "", replace };
  }
  return (
    <EditableText
      owner={task.id}
      name={name}
      current={task[name] ?? ""}
      isOneLine={name === "title"}
      canEdit={backend.can("update_task")}
      load={load}
    >
      {children}
    </EditableText>
  );
}
