import { Caller, type Decision, type QrexecCall } from './decide.ts';
import type { Domains } from './domains.ts';
import type { Policy } from './load.ts';
import type { PolicyAction, PolicyRule } from './rule.ts';

/** All that decides a call. */
export interface Access {
  readonly policy: Policy;
  readonly domains: Domains;
}

export interface CallOutcome {
  readonly action: PolicyAction;
  readonly target?: string;
  readonly user?: string;
  readonly file?: string;
  readonly line?: number;
}

export interface CallChange extends QrexecCall {
  readonly old: CallOutcome;
  readonly new: CallOutcome;
}

export interface AccessChanges {
  readonly calls: readonly CallChange[];
  /** How many more there are that Qubes' own rules give to, or take from, a qube that comes or goes. */
  readonly stockCalls: number;
}

/** No rule can name it, so it stands for every argument that has no rule of its own. */
const ANY_ARGUMENT = '+*';
const NO_SUCH_QUBE: Decision = { action: 'deny' };

function outcomeOf({ action, target, rule }: Decision): CallOutcome {
  const user = action === 'deny' ? undefined : rule?.parameters.get('user');
  return { action, target, user, file: rule?.file, line: rule?.line };
}

const keyOf = ({ action, target, user }: CallOutcome): string => `${action} ${target} ${user}`;

function targetsIn({ domains }: Access): Set<string> {
  const disposables = [...domains].flatMap(([name, is]) => (is.isDisposableTemplate ? [`@dispvm:${name}`] : []));
  return new Set([...domains.keys(), '@default', '@dispvm', ...disposables]);
}

/** The calls to one service with one argument that are decided differently. */
function* changedCalls(
  sides: readonly [Access, Access],
  name: string,
  argument: string,
): Generator<{ source: string; target: string; old: CallOutcome; new: CallOutcome; isStock: boolean }> {
  const isFor = ({ service }: PolicyRule): boolean => service === name || service === '*';
  const own = sides.map((side) => ({
    domains: side.domains,
    targets: targetsIn(side),
    policy: { faults: side.policy.faults, rules: side.policy.rules.filter(isFor) },
  }));
  const targets = [...new Set(own.flatMap((side) => [...side.targets]))].sort();
  for (const source of targets.filter((each) => each !== 'dom0' && !each.startsWith('@'))) {
    const callers = own.map(({ policy, domains }) => new Caller(policy, domains, name + argument, source));
    if (callers.every(({ isShutOut }) => isShutOut)) continue;
    for (const target of targets.filter((each) => each !== source)) {
      const exists = own.map((side) => side.domains.has(source) && side.targets.has(target) && !side.policy.faults[0]);
      const decided = callers.map((caller, index) => (exists[index] ? caller.decide(target) : NO_SUCH_QUBE));
      const [old, next] = decided.map(outcomeOf) as [CallOutcome, CallOutcome];
      const isStock = exists.includes(false) && decided.some(({ rule }) => rule?.isStock);
      if (keyOf(old) !== keyOf(next)) yield { source, target, old, new: next, isStock };
    }
  }
}

/** Tries every service and argument that a rule names, from each qube to each target. */
export function accessChanges(before: Access, after: Access): AccessChanges {
  const named = new Map<string, Set<string>>();
  for (const { service, argument } of [...before.policy.rules, ...after.policy.rules])
    named.set(service, (named.get(service) ?? new Set(['*'])).add(argument));
  const [calls, told] = [[] as CallChange[], new Set<string>()];
  let stockCalls = 0;
  // The wider comes first, and the narrower is left out where it changes in the same way.
  for (const name of [...named.keys()].sort()) {
    for (const argument of named.get(name)!) {
      const service = argument === '*' ? name : name + argument;
      for (const { isStock, ...call } of changedCalls(
        [before, after],
        name,
        argument === '*' ? ANY_ARGUMENT : argument,
      )) {
        const change = `${call.source} ${call.target} ${keyOf(call.old)} ${keyOf(call.new)}`;
        if (told.has(`* ${change}`) || told.has(`${name} ${change}`)) continue;
        told.add(`${service} ${change}`);
        if (isStock) stockCalls++;
        else calls.push({ service, ...call });
      }
    }
  }
  return { calls, stockCalls };
}
