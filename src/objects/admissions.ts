import {
  type AdminCredential,
  type Credential,
  type CredentialKind,
  NewKey,
  type NewSecret,
  type SignIn,
  type Visitor,
} from "../model/access.ts";
import type { AccountAction } from "../model/account.ts";
import { MemberPatch, type PageQuery, RemovalOptions } from "../model/member.ts";
import { loadCredentialState } from "../store/access/actors.ts";
import * as admission from "../store/access/admission.ts";
import * as grants from "../store/access/grants.ts";
import * as keys from "../store/access/keys.ts";
import { removeMember } from "../store/access/removal.ts";
import * as revocation from "../store/access/revocation.ts";
import { changeMember, listMembers } from "../store/access/roster.ts";
import type { Reading } from "../store/context.ts";
import { Administration } from "./administration.ts";
import { authorized, type Policy, recheckAccess, UNCHARGED } from "./authorize.ts";
import { requireKnown } from "./known-arguments.ts";
import type { WorkspaceState } from "./state.ts";

/** The part of a workspace's RPC surface that says who may come in: its members and their credentials. */
export class Admissions extends Administration {
  readonly #state: WorkspaceState;

  constructor(ctx: DurableObjectState, env: unknown, state: WorkspaceState) {
    super(ctx, env, state);
    this.#state = state;
  }

  // Members

  listMembers(credential: AdminCredential, query: PageQuery & { removed: boolean }) {
    return this.#showAccess(credential, (db) => listMembers(db, query));
  }

  changeMember(credential: AdminCredential, id: string, patch: MemberPatch) {
    return this.#changeMembers(credential, (db) => {
      requireKnown(MemberPatch, patch);
      return changeMember(db, id, patch);
    });
  }

  removeMember(credential: AdminCredential, id: string, options: RemovalOptions) {
    const remove = (db: Reading) => {
      requireKnown(RemovalOptions, options);
      this.#state.restoreLock.checkFree();
      this.#state.alarm.storeUsage();
      // The alarm takes the words of their notes out of a large search index.
      if (options.erase && !options.dry_run) this.#state.alarm.storeUsageLater(db.now);
      return removeMember(db, id, options);
    };
    return options.dry_run
      ? this.#showAccess(credential, remove)
      : this.#changeMembers(credential, remove);
  }

  admitFounder(name: string, visitor: Visitor) {
    return this.#changeAccess("operator", {}, (db) => admission.admitFounder(db, name, visitor));
  }

  attachAccount(session: Credential, visitor: Visitor) {
    return this.#changeAccess(session, UNCHARGED, (db) => admission.attachAccount(db, visitor));
  }

  auditAccount(visitor: Visitor, action: AccountAction) {
    return authorized(this.#state, "operator", {}, (db) =>
      admission.auditAccount(db, visitor, action),
    );
  }

  // Keys and invitations

  listCredentials(credential: AdminCredential, kind: CredentialKind) {
    return this.#showAccess(credential, (db) => revocation.listCredentials(db, kind));
  }

  createCredential(
    credential: AdminCredential,
    kind: "key" | "invitation",
    wanted: NewKey,
    secret: NewSecret,
  ) {
    return this.#changeAccess(credential, {}, (db) => {
      requireKnown(NewKey, wanted);
      return keys.createCredential(db, kind, wanted, secret);
    });
  }

  /** An object that runs an earlier release lacks this method, and so cannot make a key that ignores its `tools`. */
  createKey(credential: AdminCredential, wanted: NewKey, secret: NewSecret) {
    return this.createCredential(credential, "key", wanted, secret);
  }

  createSignInLink(credential: Credential, secretHash: string) {
    return this.#changeAccess(credential, {}, (db) => keys.createSignInLink(db, secretHash));
  }

  createRecoveryLink(credential: AdminCredential, member: string, secret: NewSecret) {
    return this.#changeAccess(credential, {}, (db) => keys.createRecoveryLink(db, member, secret));
  }

  exchangeGrantForKey(credential: Credential, secret: NewSecret) {
    return this.#changeAccess(credential, {}, (db) => keys.exchangeGrantForKey(db, secret));
  }

  rotateKey(credential: AdminCredential, id: string, graceSeconds: number, secret: NewSecret) {
    return this.#changeAccess(credential, {}, (db) => keys.rotateKey(db, id, graceSeconds, secret));
  }

  revokeCredential(credential: AdminCredential, kind: CredentialKind, id: string, force?: boolean) {
    return this.#changeAccess(credential, {}, (db) =>
      revocation.revokeCredential(db, kind, id, force),
    );
  }

  revokeSubject(credential: AdminCredential, subject: string) {
    return this.#changeAccess(credential, {}, (db) => revocation.revokeSubject(db, subject));
  }

  // Apps and sessions

  /** What a consent page shows of the person and the workspace. */
  signIn(signIn: SignIn) {
    return authorized(this.#state, signIn, UNCHARGED, ({ actor, settings }) => ({
      workspace: settings.name,
      workspaceId: settings.id,
      name: actor.name,
      scope: actor.scope,
      admitsMember: admission.admitsMember(actor),
    }));
  }

  createGrant(signIn: SignIn, grant: grants.NewGrant, visitor?: Visitor) {
    return this.#changeAccess(signIn, UNCHARGED, (db) =>
      grants.createGrant(db, signIn, grant, visitor),
    );
  }

  extendGrant(credential: Credential) {
    return this.#changeAccess(credential, UNCHARGED, grants.extendGrant);
  }

  /** The Worker has seen the grant's app or browser give it up. That holds in a suspended workspace too. */
  giveUpGrant(id: string) {
    return this.#changeAccess("operator", {}, (db) => revocation.giveUpGrant(db, id));
  }

  createSession(signIn: SignIn, secretHash: string, lifetime: number, browser?: grants.Browser) {
    return this.#changeAccess(signIn, UNCHARGED, (db) =>
      grants.createSession(db, signIn, secretHash, lifetime, browser),
    );
  }

  showSession(credential: Credential) {
    return authorized(this.#state, credential, {}, grants.showSession);
  }

  endSession(credential: Credential) {
    return this.#changeAccess("operator", {}, (db) =>
      revocation.giveUpGrant(db, loadCredentialState(db.sql, credential, db.now).own.id),
    );
  }

  endDevice(account: string, device: string) {
    return this.#changeAccess("operator", {}, (db) => revocation.endDevice(db, account, device));
  }

  /** As `authorized`, for work that shows when credentials were last used. */
  #showAccess<Value>(credential: AdminCredential, work: (db: Reading) => Value) {
    return authorized(this.#state, credential, {}, (db) => {
      this.#state.alarm.storeUsage();
      return work(db);
    });
  }

  /** As `authorized`, for work that changes credentials. Streams that it leaves without a right are ended. */
  #changeAccess<Value>(
    credential: AdminCredential | SignIn,
    policy: Policy,
    work: (db: Reading) => Value,
  ) {
    return authorized(this.#state, credential, policy, (db) => {
      const { value } = db.sql.atomically(() => ({ value: work(db) }));
      recheckAccess(this.#state);
      this.#state.backups.noteChange(db.now);
      return value;
    });
  }

  /** Tasks show members' names, a removal frees those that they held, and a scope decides which tools are listed. */
  #changeMembers<Value>(credential: AdminCredential, work: (db: Reading) => Value) {
    const outcome = this.#changeAccess(credential, {}, work);
    if (!outcome.ok) return outcome;
    this.#state.listeners.announceWideChange();
    this.#state.listeners.announceToolChange();
    return outcome;
  }
}
