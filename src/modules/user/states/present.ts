import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { toDict, type Data } from '../../../base/python/data.ts';
import { str } from '../../../base/python/repr.ts';
import type { Context } from '../../../engine/context/context.ts';
import { defineState, inTheSystem } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged, type Outcome } from '../../../engine/context/plan.ts';
import type { Host } from '../../../engine/host/host.ts';
import { GECOS_FIELDS, isRemote, shadowsRemote, userInfo } from '../../../system/accounts/info.ts';
import { failureOf, operand } from '../../../system/tool.ts';
import { readShadow } from '../shadow.ts';
import { accountSteps, addUser } from './account.ts';
import { userArgs, type AccountChange, type UserArgs } from './args.ts';
import { needsShadow, passwordSteps, REDACTED } from './password.ts';

/** These values end up between the colons and commas of the account files. */
function checkFields(given: UserArgs): void {
  if (operand('user name', given.name).includes(':')) throw new QctlError(`'${given.name}' is not a valid user name`);
  for (const field of GECOS_FIELDS) {
    const bad = (field === 'other' ? /[:\n]/ : /[,:\n]/).exec(given[field] ?? '');
    if (bad) throw new QctlError(`Unsupported char ${JSON.stringify(bad[0])} in ${field}`);
  }
  if (!given.hash_password && /[:\n]/.test(given.password ?? '')) {
    const hint = 'A hash has no colon or line break. For clear text, set hash_password: True.';
    throw new QctlError('password is not a hash', { hint });
  }
}

async function wantedGroups({ host, test }: Context, given: UserArgs): Promise<string[] | undefined> {
  const existing = async (names: readonly string[] = []): Promise<string[]> =>
    (await Promise.all(names.map((name) => host.group(name)))).flatMap((group) => group?.name ?? []);
  const [required, optional] = await Promise.all([existing(given.groups), existing(given.optional_groups)]);
  const missing = given.groups?.filter((name) => !required.includes(name)) ?? [];
  if (missing.length > 0 && !test) throw new QctlError(`The following group(s) are not present: ${missing.join(',')}`);
  return given.groups || optional.length > 0 ? [...(given.groups ?? []), ...optional] : undefined;
}

const shadowSteps = async (host: Host, given: UserArgs): Promise<AccountChange[]> =>
  needsShadow(given) ? passwordSteps(host, given, await readShadow(host, given.name)) : [];

async function snapshot(host: Host, given: UserArgs): Promise<Record<string, Data>> {
  return { ...(await userInfo(host, given.name)), ...(needsShadow(given) && (await readShadow(host, given.name))) };
}

async function create(host: Host, given: UserArgs, groups: readonly string[] | undefined): Promise<Outcome> {
  await addUser(host, given, groups);
  const changes: Record<string, Data | undefined> = { ...(await userInfo(host, given.name)) };
  if (!given.createhome) changes.home = '';
  const failure = await failureOf(async () => {
    for (const step of await shadowSteps(host, given)) {
      await step.run();
      const { passwd, empty_password, ...ageing } = step.sets;
      Object.assign(changes, ageing, (passwd ?? empty_password) && { password: passwd ?? '' });
    }
  });
  if (failure) return failed(`User ${given.name} was created, but ${failure}`, changes);
  return { changes, comment: `New user ${given.name} created` };
}

async function update(host: Host, given: UserArgs, steps: readonly AccountChange[]): Promise<Outcome> {
  const before = await snapshot(host, given);
  const changes: Record<string, Data | undefined> = {};
  const failure = await failureOf(async () => {
    for (const step of steps) {
      await step.run();
      changes.home ??= step.sets.homeDoesNotExist;
    }
  });
  for (const [key, value] of Object.entries(await snapshot(host, given))) {
    if (JSON.stringify(value) !== JSON.stringify(before[key])) changes[key] = key === 'passwd' ? REDACTED : value;
  }
  return failure ? failed(failure, changes) : { changes, comment: `Updated user ${given.name}` };
}

export const present = defineState({
  summary: 'Keep a user in existence, with the given groups, home, shell and password.',
  details: 'What is not given is left as it is. A password or its hash never appears on a command line or in a result.',
  args: userArgs,
  strictArgs: true,
  place: inTheSystem,
  async plan(given, context) {
    const { host } = context;
    const { name } = given;
    checkFields(given);
    const [user, groups] = await Promise.all([userInfo(host, name), wantedGroups(context, given)]);
    if (!user) return change({}, () => create(host, given, groups), { would: `User ${name} set to be added` });
    if (given.local && (await isRemote(host, 'passwd', name))) return failed(shadowsRemote(name));

    const steps = [...(await accountSteps(host, given, user, groups)), ...(await shadowSteps(host, given))];
    if (steps.length === 0) return unchanged(`User ${name} is present and up to date`);
    const lines = steps.flatMap(({ sets }) => [...toDict(sets)].map(([key, value]) => `${str(key)}: ${str(value)}\n`));
    const would = `The following user attributes are set to be changed:\n${lines.join('')}`;
    return change({}, () => update(host, given, steps), { would });
  },
});
