import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { arg, type ArgValues } from '../../../engine/context/arg.ts';
import type { Context } from '../../../engine/context/context.ts';
import { defineState } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged, type Outcome } from '../../../engine/context/plan.ts';
import { openUnhashed } from '../../../system/sources.ts';
import { failureOf } from '../../../system/tool.ts';
import { isUserMissing, Keyring, keyserverArg } from '../keyring.ts';
import { bareId, findKey, isExpired, TRUST, TRUST_LEVELS, trustWords, type GpgKey } from '../keys.ts';
import { keyringPlace, namedIds, whichKeysArgs } from './which-keys.ts';

const presentArgs = {
  ...whichKeysArgs,
  keyserver: keyserverArg,
  trust: arg.choice(TRUST_LEVELS, "How far to trust the keys' owner."),
  source: arg.strings(
    'Files that may hold the keys, tried in turn after the keyserver. Their other keys are left out.',
  ),
  skip_keyserver: arg.flag('Use `source` alone.'),
  text: arg.string('The keys themselves, in place of a keyserver and `source`.'),
};
type PresentArgs = ArgValues<typeof presentArgs>;
type KeyChange = { added?: true; refresh?: true; trust?: string };

/** Tries each place until the keyring has the key, unexpired. */
async function fetchKey(context: Context, keyring: Keyring, id: string, args: PresentArgs): Promise<GpgKey> {
  const { text, keyserver, source = [] } = args;
  const places: [string, () => Promise<{ said: string }>][] = [];
  if (text) places.push(['text', () => keyring.import(text, [id])]);
  else if (!args.skip_keyserver) places.push([keyserver, () => keyring.receive(keyserver, [bareId(id)])]);
  for (const [at, address] of text ? [] : source.entries())
    places.push([
      `source ${at + 1}`,
      async () => keyring.import(await (await openUnhashed(context, address)).bytes(), [id]),
    ]);

  const reasons: string[] = [];
  for (const [place, fetch] of places) {
    let said = '';
    const error = await failureOf(async () => ({ said } = await fetch()));
    const key = await keyring.find(id);
    if (key && !isExpired(key)) return key;
    reasons.push(`  ${place}: ${error ?? (key ? 'the key has expired' : said.split('\n').at(-1))}`);
  }
  throw new QctlError([`Could not get the key ${id}`, ...reasons].join('\n'));
}

function lacking(key: GpgKey | undefined, { trust }: PresentArgs): KeyChange {
  const expired = key && isExpired(key);
  return {
    added: !key || expired ? true : undefined,
    refresh: expired ? true : undefined,
    trust: trust && trustWords(key?.ownerTrust ?? '') !== TRUST[trust].words ? trust : undefined,
  };
}

export const present = defineState({
  summary: 'Keep the OpenPGP public key `name` in a keyring. One that has expired is fetched again.',
  args: presentArgs,
  place: keyringPlace,
  async plan(args, context) {
    const { host } = context;
    const ids = namedIds(args);
    if (args.skip_keyserver && !args.text && !args.source?.length)
      return failed('When skipping keyservers, you must provide at least one source');
    // An earlier state may be the one that installs gpg or adds the user.
    const tooEarly = context.test && ((await isUserMissing(host, args)) || !(await host.which('gpg')));
    const current = tooEarly ? [] : await (await Keyring.open(context, args)).keys();
    const steps = ids.map((id) => [id, lacking(findKey(current, id), args)] as const);
    const needed = steps.filter(([, { added, trust }]) => added ?? trust);
    if (needed.length === 0) return unchanged(`GPG Public Key ${ids.join(', ')} already in keychain`);

    async function apply(): Promise<Outcome> {
      const keyring = await Keyring.open(context, args);
      const changes: Record<string, KeyChange> = {};
      const problems: string[] = [];
      for (const [id, step] of needed) {
        const problem = await failureOf(async () => {
          const key = step.added ? await fetchKey(context, keyring, id, args) : findKey(current, id)!;
          if (step.added) changes[id] = { ...step, trust: undefined };
          if (args.trust && step.trust) await keyring.trust(key, args.trust);
          changes[id] = step;
        });
        if (problem) problems.push(problem);
      }
      return problems.length > 0 ? failed(problems.join('\n'), changes) : { changes };
    }
    const subject = `GPG Public Key ${needed.map(([id]) => id).join(', ')}`;
    const what = needed.some(([, step]) => step.added)
      ? 'added to the keychain'
      : `given the trust level ${args.trust}`;
    return change(Object.fromEntries(needed), apply, {
      would: `${subject} would be ${what}`,
      done: `${subject} was ${what}`,
    });
  },
});
