import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../../base/diagnostics/near-name.ts';
import type { Context } from '../../../engine/context/context.ts';
import type { AdminClient } from '../../../qubesd/client.ts';
import type { Property } from '../../../qubesd/properties.ts';
import { findQube, isQubeName, listQubes, type Qube } from '../../../qubesd/qubes.ts';

/** The qube that a qvm state is about. In a dry run it may be one that an earlier state would have made. */
export interface SubjectQube extends Qube {
  readonly admin: AdminClient;
  /** The qube to read its settings from: itself, what it would be cloned from, or none if it would be new. */
  readonly readFrom: string | undefined;
  /** The properties that it would have been created with. */
  readonly properties?: ReadonlyMap<string, string>;
  /** Those that would have been set since. */
  readonly edited?: ReadonlyMap<string, Property>;
  /** The same, with `null` for a feature that would be unset. */
  readonly features?: ReadonlyMap<string, string | null>;
  /** All that it would have, where that is not what `readFrom` has. */
  readonly tags?: readonly string[];
}

/** `null` stands for a qube that would be gone. */
export type ForeseenQubes = Map<string, SubjectQube | null>;

/** What a dry run has foreseen so far. */
export const foreseenQubes = (): ForeseenQubes => new Map();

export function adminOf({ dom0 }: Context): AdminClient {
  if (dom0?.qubes) return dom0.qubes;
  if (!dom0) throw new QctlError('qvm states and functions work only in dom0', { hint: 'Assign this SLS to dom0.' });
  throw new QctlError(`qvm states and functions need qubesd, and there is none at ${dom0.site.qubesdSocket}`, {
    hint: 'Run this in dom0, or in a sandbox with --sandbox DIR.',
  });
}

/** Lets the later states of a dry run see a qube as this one would leave it. */
export function foresee(context: Context, name: string, subject: SubjectQube | null): void {
  if (context.test) context.memo.of(foreseenQubes).set(name, subject);
}

export async function findSubject(context: Context, name: string): Promise<SubjectQube | undefined> {
  const admin = adminOf(context);
  // A prereq looks ahead in the midst of a real run, and what it foresaw must not outlast that.
  if (!context.test) context.memo.of(foreseenQubes).clear();
  const expected = context.memo.of(foreseenQubes).get(name);
  if (expected !== undefined) return expected ?? undefined;
  const qube = await findQube(admin, name);
  return qube && { ...qube, admin, readFrom: name };
}

export async function subjectOf(context: Context, name: string): Promise<SubjectQube> {
  const subject = await findSubject(context, name);
  if (subject) return subject;
  const names = (await listQubes(adminOf(context))).map((qube) => qube.name);
  throw new QctlError(`there is no qube named '${name}'`, { hint: didYouMean(name, names) });
}

export function checkNewName(name: string): void {
  if (isQubeName(name)) return;
  throw new QctlError(`'${name}' cannot be the name of a qube`, {
    hint: "A name starts with a letter, has at most 31 letters, digits, '_', '.' and '-', and does not end in '-dm'.",
  });
}
