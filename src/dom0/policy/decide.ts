import type { Domains } from './domains.ts';
import type { Policy } from './load.ts';
import { splitToken, type PolicyAction, type PolicyRule } from './rule.ts';

export interface QrexecCall {
  /** With its argument, if it has one: `qubes.Gpg+work`. */
  readonly service: string;
  readonly source: string;
  /** A qube, `@default`, `@adminvm`, `@dispvm` or `@dispvm:NAME`. */
  readonly target: string;
}

export interface Decision {
  readonly action: PolicyAction;
  /** Where an allowed call goes: a qube, or `@dispvm:NAME` for a new disposable. */
  readonly target?: string;
  /** What the user may choose from when asked, and what is chosen at first. */
  readonly choices?: readonly string[];
  readonly defaultTarget?: string;
  readonly rule?: PolicyRule;
  /** Why the call is denied, where no rule says `deny`. */
  readonly reason?: string;
}

const DISPOSABLE_OF = '@dispvm:';
const DOM0_NAMES = ['dom0', '@adminvm', 'uuid:00000000-0000-0000-0000-000000000000'];

export const isDom0 = (token: string): boolean => DOM0_NAMES.includes(token);

/** The token with a qube's name in place of its `uuid:`. */
export function byName(token: string, domains: Domains): string {
  if (!token.includes('uuid:')) return token;
  const [, keyword, uuid] = /^(@dispvm:|)uuid:(.*)$/.exec(token) ?? [];
  const name = uuid && [...domains].find(([, domain]) => domain.uuid === uuid)?.[0];
  return name ? keyword + name : token;
}

class Denial extends Error {}

function deny(reason: string): never {
  throw new Denial(reason);
}

/** The calls that one qube makes to one service. */
export class Caller {
  readonly #rules: readonly PolicyRule[];
  /** What the user is asked depends on the rule, and not on the target. */
  readonly #asked = new Map<PolicyRule, Decision>();

  constructor(
    private readonly policy: Pick<Policy, 'rules' | 'faults'>,
    private readonly domains: Domains,
    service: string,
    private readonly source: string,
  ) {
    const [, name, argument = '+'] = /^([^+]*)(\+.*)?$/s.exec(service)!;
    this.#rules = policy.rules.filter(
      (rule) =>
        (rule.service === '*' || rule.service === name) &&
        (rule.argument === '*' || rule.argument === argument) &&
        this.#matches(rule.source, source),
    );
  }

  /** Whether it is denied whatever the target. */
  get isShutOut(): boolean {
    return this.policy.faults.length > 0 || this.#rules.every(({ action }) => action === 'deny');
  }

  get #ownDisposable(): string | undefined {
    const template = this.domains.get(this.source)?.defaultDispvm;
    return template && DISPOSABLE_OF + template;
  }

  #matches(token: string, qube: string): boolean {
    const { domains } = this;
    const [keyword, name] = splitToken(byName(token, domains));
    if (isDom0(token)) return isDom0(qube);
    if (keyword === '*') return true;
    if (keyword === '@anyvm') return !isDom0(qube);
    if (keyword === '@type:') return domains.get(qube)?.klass === name;
    if (keyword === '@tag:') return domains.get(qube)?.tags.includes(name) ?? false;
    if (!keyword.startsWith(DISPOSABLE_OF)) return keyword + name === qube;

    const disposable = qube === '@dispvm' ? this.#ownDisposable : qube;
    if (keyword === DISPOSABLE_OF)
      return (
        keyword + name === (disposable ?? deny(`Qubes fails on ${token}, as ${this.source} has no default_dispvm`))
      );
    const template = disposable?.startsWith(DISPOSABLE_OF) ? domains.get(splitToken(disposable)[1]) : undefined;
    return Boolean(template?.isDisposableTemplate && template.tags.includes(name));
  }

  /** A call to a qube that does not exist is one to `@default`, so that a qube cannot probe for names. */
  #verified(token: string): string {
    const target = byName(token, this.domains);
    const [keyword, name] = splitToken(target);
    if (keyword === '') return this.domains.has(name) ? name : '@default';
    if (['@default', '@adminvm', '@dispvm'].includes(keyword)) return target;
    if (keyword !== DISPOSABLE_OF) deny(`a call cannot name ${target}`);
    return this.domains.get(name)?.isDisposableTemplate ? target : deny(`${name} is not a disposable template`);
  }

  #mayReach({ parameters }: PolicyRule, target: string): boolean {
    return parameters.get('autostart') !== 'no' || isDom0(target) || Boolean(this.domains.get(target)?.isRunning);
  }

  #allow(rule: PolicyRule, requested: string): Decision {
    const named = rule.parameters.get('target');
    let target = named === undefined ? requested : this.#verified(named);
    if (target === '@default') deny(named ? `there is no qube '${named}'` : 'neither it nor the rule names a target');
    if (target === '@dispvm') target = this.#ownDisposable ?? deny(`${this.source} has no default_dispvm`);
    if (isDom0(target)) target = 'dom0';
    if (!this.#mayReach(rule, target)) deny(`${target} is not running, and the rule says autostart=no`);
    if (target === this.source) deny('a qube cannot call itself');
    return { action: 'allow', target, rule };
  }

  /** Every rule of this caller has its say on what is offered, the earlier over the later. */
  #offered(): string[] {
    const { domains } = this;
    const disposables = [...domains].flatMap(([name, is]) => (is.isDisposableTemplate ? [DISPOSABLE_OF + name] : []));
    const all = [...domains.keys(), ...disposables];
    const offered = new Set<string>();
    for (const { action, target, parameters } of this.#rules.toReversed()) {
      const token = parameters.get('target') ?? target;
      const [keyword, name] = splitToken(byName(token, domains));
      if (keyword === DISPOSABLE_OF && !domains.has(name)) deny(`Qubes fails on ${token}, as there is no such qube`);
      const named = token === '@adminvm' ? [token] : all.filter((each) => this.#matches(token, each));
      for (const each of ['*', '@anyvm', '@dispvm'].includes(token) ? [...named, '@dispvm'] : named) {
        if (action === 'deny') offered.delete(each);
        else offered.add(each);
      }
    }
    return [...new Set([...offered].flatMap((each) => this.#shown(each) ?? []))].filter(
      (each) => each !== this.source && !domains.get(splitToken(each)[1])?.isInternal,
    );
  }

  #shown(token: string): string | undefined {
    return token === '@dispvm' ? this.#ownDisposable : isDom0(token) ? 'dom0' : token;
  }

  #ask(rule: PolicyRule): Decision {
    const [only, preferred] = [rule.parameters.get('target'), rule.parameters.get('default_target')];
    const offered = only === undefined ? this.#offered() : [isDom0(only) ? 'dom0' : byName(only, this.domains)];
    const choices = offered.filter((each) => this.#mayReach(rule, each)).sort();
    if (choices.length === 0) deny('there is no target to offer the user');
    const defaultTarget = choices.find((each) => preferred !== undefined && each === this.#shown(preferred));
    return { action: 'ask', choices, defaultTarget, rule };
  }

  decide(target: string): Decision {
    let rule: PolicyRule | undefined;
    try {
      if (this.policy.faults.length > 0) deny('Qubes cannot read the policy, and so denies every call');
      const requested = this.#verified(target);
      rule = this.#rules.find((each) => this.#matches(each.target, requested)) ?? deny('no rule matches');
      if (rule.action === 'deny') return { action: 'deny', rule };
      if (rule.action === 'allow') return this.#allow(rule, requested);
      if (!this.#asked.has(rule)) this.#asked.set(rule, this.#ask(rule));
      return this.#asked.get(rule)!;
    } catch (error) {
      if (error instanceof Denial) return { action: 'deny', rule, reason: error.message };
      throw error;
    }
  }
}

/** What Qubes would do with a call. */
export function decide(policy: Policy, domains: Domains, { service, source, target }: QrexecCall): Decision {
  return new Caller(policy, domains, service, source).decide(target);
}
