import {
  Activity,
  FileText,
  Inbox,
  LayoutDashboard,
  Plug,
  Settings,
  SquareKanban,
  Trash2,
} from "lucide-preact";

/**
 * Those with `byProject` show only the chosen project, and keep that choice between them. A phone's bar has no
 * room for those with `isExtra`, and lists them under More.
 */
export const SECTIONS = [
  { name: "Inbox", path: "/inbox", icon: Inbox },
  { name: "Overview", path: "/overview", icon: LayoutDashboard, byProject: true },
  { name: "Tasks", path: "/", icon: SquareKanban, byProject: true },
  { name: "Documents", path: "/documents", icon: FileText },
  { name: "Activity", path: "/activity", icon: Activity, byProject: true, isExtra: true },
  { name: "Trash", path: "/trash", icon: Trash2, isExtra: true },
  { name: "Connect", path: "/connect", icon: Plug, isExtra: true },
  { name: "Settings", path: "/settings", icon: Settings, isExtra: true },
];
export type Section = (typeof SECTIONS)[number];

export const TASK_PAGES = /^\/(list|graph)?\/?$/;

export function sectionOf({ pathname }: URL): Section | undefined {
  return SECTIONS.find(({ path }) =>
    path === "/" ? TASK_PAGES.test(pathname) : pathname.startsWith(path),
  );
}
