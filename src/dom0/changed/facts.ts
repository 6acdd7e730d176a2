import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import manifest from '../../../package.json' with { type: 'json' };
import { installedPath } from '../../base/installed.ts';
import { repr, str } from '../../base/python/repr.ts';
import type { Call } from '../../engine/context/call.ts';
import type { Context } from '../../engine/context/context.ts';
import { DRY_RUN } from '../../engine/context/dry-run.ts';
import type { Inventory } from '../plan/inventory.ts';
import type { SelectedQube } from '../plan/plan.ts';
import type { Digest } from './digest.ts';

/** Digests, each under the words that name it to the user. */
export type NamedDigests = Record<string, string>;

/** How a run is shown and scheduled does not change what it does to a qube. */
const NO_EFFECT = /^(log_level|output|state_(output.*|verbose)|qctl_(isolation|max_concurrency|timeout)|test)$/;

/** What all qubes of a run have in common. */
export function factsOfRun({ settings }: Context, digest: Digest): NamedDigests {
  const effective = [...settings.values].filter(([key]) => !NO_EFFECT.test(str(key)));
  const build = createHash('sha256').update(readFileSync(installedPath('worker.js')));
  return {
    "qctl's version": digest([manifest.version, build.digest('hex')]),
    'the settings': digest(effective.map((entry) => entry.map(repr)).sort()),
  };
}

/** A dry run asks what the same call would do in earnest. */
function wordsOf({ fn, args, keywords }: Call): string[] {
  const named = [...keywords].filter(([key]) => !DRY_RUN.test(str(key)));
  return [fn, ...args.map(repr), ...named.map((entry) => entry.map(repr).join('=')).sort()];
}

/** All but the files that a qube's run depends on. `stampOf` gives a template's stamp. */
export async function factsOfQube(
  dom0: Context,
  inventory: Inventory,
  { qube, record, prediction }: SelectedQube,
  { digest, stampOf }: { readonly digest: Digest; readonly stampOf: (template: string) => string | undefined },
): Promise<NamedDigests> {
  const pillar = await record.pillar(dom0);
  const facts: NamedDigests = { 'which qube it is': digest(qube.uuid), 'the call': digest(wordsOf(record.call)) };
  for (const template of await inventory.chain(qube.name, 'template'))
    facts[`its template ${template}`] = digest([inventory.qubes.get(template)?.uuid, stampOf(template)]);
  if (prediction?.candidates) facts['its part of the tops'] = digest(prediction.candidates);
  const keys = pillar.keys().map(str);
  pillar.forEach((value, key) => {
    const name = `its pillar's '${record.secrets.mask(str(key))}'`;
    facts[name] = digest([facts[name], repr(key), repr(value)]);
  });
  return { ...facts, "the order of its pillar's keys": digest(keys) };
}
