import { Refusal } from "../../model/failure.ts";

const PLACEHOLDER =
  /^(dk_)?([<{$%]|your|x{4}|\.{3}|…|placeholder|example|change.?me|undefined$|null$)/i;

/** The request's bearer token. `wanted` names what belongs there. No message repeats the token. */
export function bearerToken(request: Request, wanted: string): string {
  const header = request.headers.get("authorization") ?? "";
  const token = /^Bearer\s+(.+)$/i.exec(header)?.[1];
  if (token) return token;
  const fault = /^(Bearer)?$/i.test(header)
    ? "No credential was sent."
    : 'The Authorization header must start with "Bearer ".';
  throw new Refusal(
    "unauthorized",
    `${fault} Send the header "Authorization: Bearer <${wanted}>".`,
  );
}

export function refusePlaceholder(token: string): void {
  // A real key is long, and may start like a placeholder by chance.
  if (token.length > 64 || !PLACEHOLDER.test(token)) return;
  const message =
    "The credential is a placeholder, or a variable that was not expanded. Put the real key in your client's setting.";
  throw new Refusal("unauthorized", message);
}
