import { signal } from "@preact/signals";

// Notifications are turned on for a browser, and so for all of its tabs and workspaces.

const STORAGE_KEY = "notify";

function readSetting(): boolean {
  try {
    return Notification.permission === "granted" && localStorage.getItem(STORAGE_KEY) !== null;
  } catch {
    // The browser has no notifications, or allows no storage.
    return false;
  }
}

export const notifies = signal(readSetting());

addEventListener("storage", () => {
  notifies.value = readSetting();
});

export function setNotifies(isOn: boolean): void {
  if (isOn) localStorage.setItem(STORAGE_KEY, "on");
  else localStorage.removeItem(STORAGE_KEY);
  notifies.value = readSetting();
}
