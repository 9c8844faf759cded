import { Refusal } from "../../model/failure.ts";

/** A form wraps the file in lines of its own, which would be stored as part of it. */
export function refuseForm(request: Request): void {
  if (!/^multipart\/form-data/i.test(request.headers.get("content-type") ?? "")) return;
  throw new Refusal(
    "invalid_argument",
    "Send the file itself as the body, not a form. With curl, use --data-binary @FILE instead of -F.",
  );
}
