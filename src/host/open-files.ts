/** A workspace in use holds its database, that one's log and the log's index open. */
const FILES_PER_WORKSPACE = 3;
/** What workerd holds before any workspace, with room for a few connections. */
const OTHER_FILES = 100;
const ENOUGH_FILES = 8192;

/**
 * A warning if workerd may run out of file descriptors, which crashes it. Node has already raised the soft
 * limit to the hard one, and workerd inherits that. Only whoever starts the process can raise the hard limit.
 */
export function openFilesWarning(): string | undefined {
  // A report otherwise looks up the name of each connection's peer.
  Object.assign(process.report, { excludeNetwork: true });
  // It is "unlimited" where there is no limit, and absent on Windows.
  const limit: unknown = Object(process.report.getReport()).userLimits?.open_files?.soft;
  if (typeof limit !== "number" || limit >= ENOUGH_FILES) return undefined;
  const workspaces = Math.max(Math.floor((limit - OTHER_FILES) / FILES_PER_WORKSPACE), 0);
  return `Warning: this process may open only ${limit} files, so calls will fail, and the server may crash, once about ${workspaces} workspaces are in use at once. Raise the hard limit: "ulimit -n 65536" as root, LimitNOFILE=65536 under systemd, or --ulimit nofile=65536 in Docker.`;
}
