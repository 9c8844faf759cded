import { Bell, BellOff } from "lucide-preact";
import { toastFailure } from "../ui/toasts.tsx";
import { notifies, setNotifies } from "./notify-setting.ts";

const UNSUPPORTED =
  "This browser does not let a page show notifications. On a phone, have a webhook post to your chat app.";
const BLOCKED =
  "This browser blocks notifications from this site. Allow them in its site settings.";

async function turnOn(): Promise<void> {
  if (!("Notification" in window && "locks" in navigator)) throw new Error(UNSUPPORTED);
  if ((await Notification.requestPermission()) !== "granted") throw new Error(BLOCKED);
  try {
    new Notification("Notifications are on", {
      body: "You will be told of what reaches your inbox while you look elsewhere.",
    });
  } catch (cause) {
    // Chrome on Android grants the permission, and then shows only a service worker's notifications.
    throw new Error(UNSUPPORTED, { cause });
  }
  setNotifies(true);
}

export function NotifyButton() {
  if (notifies.value) {
    return (
      <button type="button" class="end" onClick={() => setNotifies(false)}>
        <BellOff />
        Stop notifying me
      </button>
    );
  }
  return (
    <button type="button" class="end" onClick={() => turnOn().catch(toastFailure)}>
      <Bell />
      Notify me
    </button>
  );
}
