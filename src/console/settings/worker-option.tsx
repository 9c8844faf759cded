/** The box that limits a new key to the worker's tools, which `WORKER_TOOLS` lists on the server. */
export function WorkerOption({ defaultChecked }: { defaultChecked?: boolean }) {
  return (
    <label class="check">
      <input type="checkbox" name="worker" defaultChecked={defaultChecked} />
      <span>
        Worker{" "}
        <span class="faint">
          (overview and search; read, create, claim and update tasks; read, write and edit
          documents)
        </span>
      </span>
    </label>
  );
}
