import { didYouMean } from '../../base/diagnostics/near-name.ts';
import { isQubeName } from '../../qubesd/qubes.ts';
import { byName, isDom0 } from './decide.ts';
import type { Domains } from './domains.ts';
import type { Policy, PolicyFault } from './load.ts';
import { splitToken, type PolicyRule } from './rule.ts';

type Advice = Pick<PolicyFault, 'message' | 'hint'>;

const CLASSES = ['AdminVM', 'AppVM', 'DispVM', 'RemoteVM', 'StandaloneVM', 'TemplateVM'];

/** Whether `wide` matches all that `narrow` does, whichever qubes there are. */
function covers(wide: string, narrow: string): boolean {
  if (wide === '*' || wide === narrow || (isDom0(wide) && isDom0(narrow))) return true;
  return wide === '@anyvm' && !isDom0(narrow) && !['*', '@type:AdminVM'].includes(narrow);
}

const shadows = (earlier: PolicyRule, rule: PolicyRule): boolean =>
  (earlier.argument === '*' || earlier.argument === rule.argument) &&
  covers(earlier.source, rule.source) &&
  covers(earlier.target, rule.target);

function adviceOn(token: string, domains: Domains | undefined): Advice | undefined {
  const [keyword, name] = splitToken(domains ? byName(token, domains) : token);
  if (keyword === '@type:' && !CLASSES.includes(name))
    return { message: `'${name}' is not a class of qube`, hint: didYouMean(name, CLASSES) };
  if (keyword.endsWith('@tag:')) {
    // A tag that no qube has yet is usual, unless it is nearly one that some qube has.
    const tags = [...(domains?.values() ?? [])].flatMap((domain) => domain.tags);
    const hint = tags.includes(name) ? undefined : didYouMean(name, tags);
    return hint === undefined ? undefined : { message: `no qube has the tag '${name}'`, hint };
  }
  if ((keyword !== '' && keyword !== '@dispvm:') || isDom0(name) || domains?.has(name)) return undefined;
  if (name.startsWith('$'))
    return { message: `'${name}' names no qube`, hint: `Write '${name.replaceAll('$', '@')}'.` };
  if (!domains && (isQubeName(name) || name.startsWith('uuid:'))) return undefined;
  return { message: `there is no qube '${name}'`, hint: didYouMean(name, domains?.keys() ?? []) };
}

function* adviceFor(rule: PolicyRule, earlier: readonly PolicyRule[], domains: Domains | undefined): Generator<Advice> {
  const never = (advice: Advice): Advice => ({ ...advice, message: `the rule never matches: ${advice.message}` });
  for (const token of new Set([rule.source, rule.target])) {
    const advice = adviceOn(token, domains);
    if (advice) yield advice.message.startsWith('no qube has') ? advice : never(advice);
  }
  for (const key of ['target', 'default_target']) {
    const advice = adviceOn(rule.parameters.get(key) ?? 'dom0', domains);
    if (advice) yield { ...advice, message: `${key}=: ${advice.message}` };
  }
  if (rule.source.startsWith('@dispvm:'))
    yield never({
      message: `no call comes from ${rule.source}`,
      hint: 'Tag the template, whose disposables inherit it.',
    });
  const first = earlier.find((other) => shadows(other, rule));
  if (!first) return;
  const hint = 'The first rule that matches decides, and files are read in the order of their names.';
  yield never({ message: `${first.file}:${first.line ?? 1} takes all its calls`, hint });
}

/** Rules that Qubes reads, but that cannot do what they say. Without `domains`, any name may be a qube's. */
export function policyWarnings({ rules }: Policy, domains: Domains | undefined): PolicyFault[] {
  const byService = new Map<string, PolicyRule[]>();
  const warnings = new Map<string, PolicyFault>();
  for (const rule of rules) {
    const { file, line, text, service, isStock } = rule;
    const same = byService.get(service) ?? [];
    const earlier = service === '*' ? same : [...(byService.get('*') ?? []), ...same];
    // A file that is included for many services is warned of once.
    for (const advice of isStock || line === undefined ? [] : adviceFor(rule, earlier, domains))
      warnings.set(`${file}:${line}:${advice.message}`, { file, line, text, ...advice });
    byService.set(service, same).get(service)!.push(rule);
  }
  return [...warnings.values()];
}
