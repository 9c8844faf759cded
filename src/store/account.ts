import type {
  AccountView,
  Membership,
  NewDevice,
  Passkey,
  ProviderIdentity,
} from "../model/account.ts";
import { Refusal } from "../model/failure.ts";
import { DAY, LIMITS, MINUTE } from "../model/limits.ts";
import { randomToken } from "../model/text.ts";
import { iso } from "../model/time.ts";
import type { Sql } from "./sql.ts";

// What an account stores: a person's ways to sign in, and the workspaces that they have joined.

export interface Device {
  id: string;
  label: string;
  method: string;
  created_at: number;
  used_at: number;
}

const LINK_LIFETIME = 10 * MINUTE;

export function signedOut(): Refusal {
  return new Refusal("unauthorized", "This browser is not signed in to an account. Sign in again.");
}

/** Finds the browser that holds a secret. Coming by keeps it signed in. */
export function requireDevice(sql: Sql, secretHash: string, now: number): Device {
  const device = sql.first<Device>(
    "SELECT * FROM devices WHERE hash = ? AND used_at > ?",
    secretHash,
    now - LIMITS.deviceIdleMs,
  );
  if (!device) throw signedOut();
  if (device.used_at < now - DAY)
    sql.run("UPDATE devices SET used_at = ? WHERE id = ?", now, device.id);
  return device;
}

export function addDevice(
  sql: Sql,
  { secretHash, label }: NewDevice,
  method: string,
  now: number,
): void {
  sql.run(
    "DELETE FROM devices WHERE used_at <= ? OR hash = ?",
    now - LIMITS.deviceIdleMs,
    secretHash,
  );
  sql.put("devices", {
    id: `device_${randomToken(6)}`,
    hash: secretHash,
    label,
    method,
    created_at: now,
    used_at: now,
  });
}

export function removeDevice(sql: Sql, id: string): void {
  sql.run("DELETE FROM devices WHERE id = ?", id);
  sql.run("DELETE FROM links WHERE device = ?", id);
}

export function createDeviceLink(sql: Sql, device: Device, secretHash: string, now: number): void {
  sql.run("DELETE FROM links WHERE until < ?", now - DAY);
  sql.put("links", { hash: secretHash, device: device.id, until: now + LINK_LIFETIME });
}

/** A spent link stays for a day, so that it can be told from a guess. */
export function spendDeviceLink(sql: Sql, secretHash: string, now: number): void {
  const link = sql.first<{ until: number }>("SELECT until FROM links WHERE hash = ?", secretHash);
  if (!link || link.until <= now) {
    const message =
      "This link has been used, or has expired. Make another on a device that is signed in.";
    throw new Refusal("unauthorized", message, link && { reason: "ended" });
  }
  sql.run("UPDATE links SET until = ? WHERE hash = ?", now, secretHash);
}

export function addPasskey(sql: Sql, passkey: Passkey, label: string, now: number): void {
  if (sql.number("SELECT count(*) FROM passkeys WHERE id != ?", passkey.id) >= LIMITS.passkeys)
    throw new Refusal(
      "limit_exceeded",
      `An account may have ${LIMITS.passkeys} passkeys. Remove one first.`,
    );
  sql.insertAll("passkeys", [{ ...passkey, label, created_at: now }]);
}

export function requirePasskey(sql: Sql, id: string): Passkey {
  const passkey = sql.first<Passkey>(
    "SELECT id, public_key, counter FROM passkeys WHERE id = ?",
    id,
  );
  if (passkey) return passkey;
  throw new Refusal(
    "unauthorized",
    "This passkey is not known here. It may have been removed from its account.",
  );
}

export function usePasskey(sql: Sql, id: string, counter: number, now: number): void {
  requirePasskey(sql, id);
  sql.run("UPDATE passkeys SET counter = ?, used_at = ? WHERE id = ?", counter, now, id);
}

export function keepIdentity(sql: Sql, { key, provider, email }: ProviderIdentity): void {
  sql.insertAll("identities", [{ key, provider, email }]);
}

/** Those that it is still in come first, and then the one that was opened last. */
export function listMemberships(sql: Sql): Membership[] {
  return sql.all<Membership>(
    "SELECT id, object_id, name, gone FROM memberships ORDER BY gone, opened_at DESC",
  );
}

export function keepMembership(sql: Sql, membership: Membership, now: number): void {
  const others = sql.number(
    "SELECT count(*) FROM memberships WHERE NOT gone AND id != ?",
    membership.id,
  );
  if (!membership.gone && others >= LIMITS.memberships)
    throw new Refusal(
      "limit_exceeded",
      `An account may be in ${LIMITS.memberships} workspaces. Ask an admin to remove you from one.`,
    );
  sql.insertAll("memberships", [{ ...membership, opened_at: now }]);
}

/** Counts a new workspace against the account. Returns its id, which for a repeated request is the first one's. */
export function reserveWorkspace(sql: Sql, request: string, id: string): string {
  const [earlier] = sql.column<string>("SELECT id FROM own_workspaces WHERE request = ?", request);
  if (earlier) return earlier;
  if (sql.number("SELECT count(*) FROM own_workspaces") >= LIMITS.ownWorkspaces)
    throw new Refusal(
      "limit_exceeded",
      `An account may make ${LIMITS.ownWorkspaces} workspaces. The operator can make more.`,
    );
  sql.put("own_workspaces", { request, id });
  return id;
}

export function accountView(sql: Sql, device: Device, now: number): AccountView {
  type Row = Omit<Device, "method">;
  const dated = ({ id, label, created_at, used_at }: Row) => ({
    id,
    label,
    created_at: iso(created_at),
    last_used_at: iso(used_at),
  });
  const [name = ""] = sql.column<string>("SELECT name FROM account");
  const devices = sql
    .all<Row>(
      "SELECT * FROM devices WHERE used_at > ? ORDER BY created_at",
      now - LIMITS.deviceIdleMs,
    )
    .map(dated);
  const passkeys = sql.all<Row>("SELECT * FROM passkeys ORDER BY created_at").map(dated);
  const providers = sql.column<string>("SELECT DISTINCT provider FROM identities");
  const waysIn = devices.length + passkeys.length + providers.length;
  return {
    name,
    email: verifiedEmails(sql)[0],
    device_id: device.id,
    devices,
    passkeys,
    providers,
    is_only_way_in: waysIn === 1 && hasWorkspace(sql),
  };
}

export function hasWorkspace(sql: Sql): boolean {
  return sql.first("SELECT 1 FROM memberships WHERE NOT gone LIMIT 1") !== undefined;
}

export function verifiedEmails(sql: Sql): string[] {
  return sql.column<string>("SELECT email FROM identities WHERE email NOT NULL");
}
