import { DurableObject } from "cloudflare:workers";
import type { Visitor } from "../model/access.ts";
import type { Membership, NewDevice, Passkey, ProviderIdentity } from "../model/account.ts";
import { reply } from "../model/failure.ts";
import * as accounts from "../store/account.ts";
import { ACCOUNT_MIGRATIONS } from "../store/server-migrations.ts";
import { hasTables, migrate, Sql } from "../store/sql.ts";

/**
 * One person, across workspaces. No tool call comes here. An object that was never opened stores nothing.
 *
 * An object that is named after a provider's identity is no account: it only says which one that identity signs in to.
 */
export class Account extends DurableObject<unknown> {
  readonly #sql = new Sql(this.ctx.storage);

  constructor(ctx: DurableObjectState, env: unknown) {
    super(ctx, env);
    if (hasTables(this.#sql)) migrate(this.#sql, ACCOUNT_MIGRATIONS);
  }

  // As an identity

  /** Returns the identity's account. That becomes `account` if it has none, or has the one named in `replacing`. */
  accountOfIdentity(account: string, replacing?: string) {
    return reply(() => {
      const { kv } = this.ctx.storage;
      const known = kv.get<string>("account");
      if (known && known !== replacing) return known;
      kv.put("account", account);
      return account;
    });
  }

  // Signing in

  /** Makes the account, with its first browser. Only that browser can repeat it. */
  open(name: string, device: NewDevice, method: string) {
    return reply(() => {
      if (this.#create(name)) accounts.addDevice(this.#sql, device, method, Date.now());
      return this.#show(device.secretHash);
    });
  }

  signInWithProvider(identity: ProviderIdentity, device: NewDevice) {
    return reply(() => {
      this.#create(identity.name);
      accounts.keepIdentity(this.#sql, identity);
      accounts.addDevice(this.#sql, device, identity.provider, Date.now());
    });
  }

  signInWithLink(linkHash: string, device: NewDevice) {
    return this.#ifOpen((sql, now) => {
      accounts.spendDeviceLink(sql, linkHash, now);
      accounts.addDevice(sql, device, "device link", now);
    });
  }

  passkey(id: string) {
    return this.#ifOpen((sql) => accounts.requirePasskey(sql, id));
  }

  /** The Worker has checked the passkey's signature. */
  signInWithPasskey(id: string, counter: number, device: NewDevice) {
    return this.#ifOpen((sql, now) => {
      accounts.usePasskey(sql, id, counter, now);
      accounts.addDevice(sql, device, "passkey", now);
    });
  }

  /** Gives up an identity, unless the account has a workspace to lose. Returns whether it did. */
  releaseIdentity(key: string) {
    return reply(() => {
      if (!hasTables(this.#sql)) return true;
      if (accounts.hasWorkspace(this.#sql)) return false;
      this.#sql.run("DELETE FROM identities WHERE key = ?", key);
      return true;
    });
  }

  // For a browser that is signed in. Each takes the hash of its secret.

  show(secretHash: string) {
    return this.#ifOpen(() => this.#show(secretHash));
  }

  removeDevice(secretHash: string, id: string) {
    return this.#as(secretHash, (sql) => accounts.removeDevice(sql, id));
  }

  createDeviceLink(secretHash: string, linkHash: string) {
    return this.#as(secretHash, (sql, now, device) =>
      accounts.createDeviceLink(sql, device, linkHash, now),
    );
  }

  addPasskey(secretHash: string, passkey: Passkey) {
    return this.#as(secretHash, (sql, now, { label }) =>
      accounts.addPasskey(sql, passkey, label, now),
    );
  }

  removePasskey(secretHash: string, id: string) {
    return this.#as(secretHash, (sql) => sql.run("DELETE FROM passkeys WHERE id = ?", id));
  }

  addIdentity(secretHash: string, identity: ProviderIdentity) {
    return this.#as(secretHash, (sql) => accounts.keepIdentity(sql, identity));
  }

  keepMembership(secretHash: string, membership: Membership) {
    return this.#as(secretHash, (sql, now) => accounts.keepMembership(sql, membership, now));
  }

  reserveWorkspace(secretHash: string, request: string, id: string) {
    return this.#as(secretHash, (sql) => accounts.reserveWorkspace(sql, request, id));
  }

  /** Returns false if the account was there already. */
  #create(name: string): boolean {
    if (hasTables(this.#sql)) return false;
    migrate(this.#sql, ACCOUNT_MIGRATIONS);
    this.#sql.put("account", { id: 1, name });
    return true;
  }

  #show(secretHash: string) {
    const sql = this.#sql;
    const now = Date.now();
    const device = accounts.requireDevice(sql, secretHash, now);
    const view = accounts.accountView(sql, device, now);
    const { id, label, method } = device;
    const visitor: Visitor = {
      account: `${this.ctx.id}`,
      device: id,
      label,
      method,
      email: view.email ?? null,
    };
    return {
      view,
      visitor,
      memberships: accounts.listMemberships(sql),
      emails: accounts.verifiedEmails(sql),
    };
  }

  #ifOpen<Value>(work: (sql: Sql, now: number) => Value) {
    return reply(() => {
      if (!hasTables(this.#sql)) throw accounts.signedOut();
      return this.#sql.atomically(() => ({ value: work(this.#sql, Date.now()) })).value;
    });
  }

  #as<Value>(secretHash: string, work: (sql: Sql, now: number, device: accounts.Device) => Value) {
    return this.#ifOpen((sql, now) => work(sql, now, accounts.requireDevice(sql, secretHash, now)));
  }
}
