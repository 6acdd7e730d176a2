import { PyDict } from '../../base/python/dict.ts';
import { str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import { arg, type Arg, type ArgShape, type ArgValues } from './arg.ts';
import { bindGiven } from './bind-args.ts';

const oneOrMany = (type: string, doc: string): Arg<Value[] | undefined> =>
  arg.custom(type, doc, (value) => (Array.isArray(value) ? value : [value]));

const states = (doc: string): Arg<Value[] | undefined> => oneOrMany('a list of states', doc);
const reversed = (requisite: string): Arg<Value[] | undefined> =>
  states(`Give each of these states a \`${requisite}\` on this one.`);

/** A umask is written in octal, though YAML may have read it as a decimal number. */
export const umaskArg = (doc: string): Arg<number | undefined> =>
  arg.custom('an octal umask such as 022', doc, (value) =>
    /^0*[0-7]{1,3}$/.test(str(value)) ? parseInt(str(value), 8) : undefined,
  );

/** The arguments that every state takes. One that a state declares for itself is left to that state. */
export const runnerArgs = {
  name: arg.value('What the state acts on. It is the ID unless set.'),
  names: arg.value('Run the state once for each of these names.'),
  order: arg.value('A number, `first` or `last`: the place in the run. Requisites go before it.'),

  require: states('Run after these states, and only if none of them failed.'),
  require_any: states('Run after these states, and only if one of them succeeded.'),
  watch: states('As `require`; and if one of them changed, react, as a service does by restarting.'),
  watch_any: states('As `watch`, but one of them succeeding is enough.'),
  onchanges: states('Run only if one of these states changed something and none failed.'),
  onchanges_any: states('Run only if one of these states changed something, even if others failed.'),
  onfail: states('Run only if one of these states failed.'),
  onfail_any: states('The same as `onfail`.'),
  onfail_all: states('Run only if all of these states failed.'),
  onfail_stop: arg.value('Has no effect: a failed state always fails the run.'),
  prereq: states('Run before these states, and only if one of them is about to change something.'),
  listen: states('If one of these states changed, react as for `watch`, but once, at the end of the run.'),
  use: states('Take the arguments that are not set here from these states.'),
  require_in: reversed('require'),
  watch_in: reversed('watch'),
  onchanges_in: reversed('onchanges'),
  onfail_in: reversed('onfail'),
  prereq_in: reversed('prereq'),
  listen_in: reversed('listen'),
  use_in: reversed('use'),

  onlyif: oneOrMany('commands or functions', 'Run only if all of these succeed. A function is `{fun: NAME, ...}`.'),
  unless: oneOrMany('commands or functions', 'Do not run if all of these succeed. A function is `{fun: NAME, ...}`.'),
  creates: arg.strings('Do not run if all of these paths exist.'),
  cmd_opts_exclude: arg.strings('Arguments such as `cwd` or `shell` that `onlyif` and `unless` are not to use.'),
  check_cmd: arg.strings('Commands that run afterwards and decide the result: success if all of them succeed.'),
  retry: arg.value(
    'Try again. True, or a mapping of `attempts` (2), `interval` (30 s), `splay` (0) and `until` (True).',
  ),
  failhard: arg.boolean('End the whole run if this state fails. The setting `failhard` is the default.'),
  runas: arg.string('The user who runs the commands of this state.'),
  umask: umaskArg('The umask for the files and commands of this state.'),
  saltenv: arg.string('The environment of the salt:// addresses in this state.'),
  reload_grains: arg.flag(
    "If this state changed something, read the target's grains file and `_grains` again for later states.",
  ),
  reload_pillar: arg.flag(
    "If this state changed something, render the pillar again for later states. A qube's pillar stays: no state of its own can alter it.",
  ),
  force_reload_modules: arg.flag('The same as `reload_modules`.'),
  reload_modules: arg.flag("If this state changed something, load the tree's Python modules again for later states."),
  parallel: arg.flag('Has no effect: the state runs in its turn, and the next one waits for it.'),
  aggregate: arg.value('Has no effect: each state runs by itself.'),
  fire_event: arg.value('Has no effect: there is no Salt master to hear the event.'),
  runas_password: arg.value('Has no effect: it is for Windows.'),
  provider: arg.choice(
    ['systemd', 'systemd_service', 'apt', 'aptpkg', 'dnf', 'yum', 'yumpkg'],
    "Has no effect: qctl uses the target's own package and service managers, and has no others.",
  ),
};

export type RunnerValues = Partial<ArgValues<typeof runnerArgs>>;

/** The keys of a low chunk that the compiler puts there. */
export const isBookkeeping = (key: string): boolean =>
  key === 'state' || key === 'fun' || key === 'prerequired' || (key.startsWith('__') && /^__\w+__$/.test(key));

export const isRunnersKey = (key: string): boolean => Object.hasOwn(runnerArgs, key) || isBookkeeping(key);

/** The arguments of a low chunk that are not the runner's. */
export function ownArguments(low: PyDict): PyDict {
  const own = new PyDict();
  low.forEach((value, key, origin) => isRunnersKey(str(key)) || own.set(key, value, origin));
  return own;
}

/** The runner's arguments that are given, and that the state has not declared for itself. */
export function bindRunnerArguments(fn: string, declared: ArgShape, low: PyDict): RunnerValues {
  return bindGiven(fn, runnerArgs, low, (name) => !Object.hasOwn(declared, name));
}
