export interface Flag {
  /** What its value is called in the help. A flag without one is a switch. */
  readonly value?: string;
  readonly short?: string;
  readonly aliases?: readonly string[];
  readonly doc: string;
  /** A prefix that it shares with another flag means that other one, as it does in users' scripts. */
  readonly yieldsPrefix?: true;
}

/** qubesctl's own flags. They win where a prefix is ambiguous, so that `--st` and `--f` keep their meaning. */
const QUBESCTL_FLAGS = {
  targets: { value: 'A,B', doc: 'these qubes: names, globs, @tag:NAME and @failed' },
  all: { doc: 'every qube but the disposables' },
  templates: { doc: 'every template' },
  standalones: { doc: 'every standalone qube' },
  app: { doc: 'every app qube' },
  'skip-dom0': { doc: 'do not run in dom0 first' },
  'show-output': { doc: "print each qube's output" },
  'force-color': { aliases: ['force-colour'], doc: 'colour the output even in a pipe' },
  'max-concurrency': { value: 'N', doc: 'qubes at a time (4)' },
  'skip-top-check': { doc: 'start a qube even if no top can match it' },
  'sync-extmods': { doc: "for qubesctl's sake: a tree's modules are always read afresh" },
} satisfies Record<string, Flag>;

export const FLAGS = {
  ...QUBESCTL_FLAGS,
  exclude: { value: 'A,B', doc: 'leave these qubes out: names, globs and @tag:NAME' },
  changed: { yieldsPrefix: true, doc: 'start only the qubes for which something differs from their last good run' },
  'keep-going': { doc: 'run a qube even if its template failed' },
  rollback: { yieldsPrefix: true, doc: 'put a template whose states fail back as it was' },
  'apply-to-sys': { yieldsPrefix: true, doc: 'then restart the service qubes whose template has changed' },
  isolation: { value: 'KIND', doc: "where a qube's states are rendered: dispvm (default) or jail" },
  timeout: { value: 'SECONDS', short: 't', doc: 'the time limit for each qube' },
  then: { value: 'SLS', doc: 'apply this in dom0 as a last pass' },
  plan: { doc: 'print the order and what would start, and change nothing' },
  rebuild: { yieldsPrefix: true, doc: 'make the cloned templates again from their sources' },
  from: { value: 'TEMPLATE', doc: 'the disposable template (the default one)' },
  keep: { doc: "print the disposable's name and leave it running" },
  packages: { yieldsPrefix: true, doc: 'also start the templates, and write their packages and repositories' },
  formula: { doc: 'the name is a formula, even if a family of states has it too' },
  file: {
    value: 'PATH',
    yieldsPrefix: true,
    doc: 'the runs and states that changed this file, or anything in this folder',
  },
  yes: { short: 'y', doc: 'do it without asking' },
  'dom0-only': { aliases: ['local'], doc: 'this machine alone, as salt-call --local; needs no Qubes' },
  sandbox: { value: 'DIR', doc: "run in that sandbox's dom0" },
  'config-dir': { value: 'DIR', short: 'c', doc: 'where minion and minion.d are (/etc/salt)' },
  'file-root': { value: 'DIR', doc: 'use this as the only file root' },
  'pillar-root': { value: 'DIR', doc: 'use this as the only pillar root' },
  'stock-formulas': { value: 'DIR', doc: "Qubes' stock formulas, where they are not installed" },
  id: { value: 'NAME', doc: "this machine's id" },
  out: {
    value: 'FORMAT',
    aliases: ['output'],
    doc: 'highstate, nested, json, yaml, txt, raw, pprint, newline_values_only, profile or quiet',
  },
  'out-indent': { value: 'N', aliases: ['output-indent'], doc: 'the indent of json and yaml; negative for one line' },
  'state-output': {
    value: 'MODE',
    aliases: ['state_output'],
    doc: 'full, terse, mixed, changes or filter, each also with _id',
  },
  'state-verbose': { value: 'BOOL', aliases: ['state_verbose'], doc: 'False hides the states that changed nothing' },
  'no-color': { aliases: ['no-colour'], doc: 'no colours' },
  'log-level': { value: 'LEVEL', short: 'l', doc: 'quiet, critical, error, warning (default), info, debug or trace' },
  'retcode-passthrough': { doc: "exit with the function's own status, as qctl always does" },
  help: { short: 'h', doc: 'print this help' },
  version: { doc: "print qctl's version" },
} satisfies Record<string, Flag>;

export type FlagName = keyof typeof FLAGS;

export const FLAG_NAMES = Object.keys(FLAGS) as FlagName[];
export const QUBESCTL_FLAG_NAMES = Object.keys(QUBESCTL_FLAGS) as FlagName[];

export function flag(name: FlagName): Flag {
  return FLAGS[name];
}

export const ROOTS_FLAGS = ['config-dir', 'file-root', 'pillar-root', 'log-level'] as const;
export const SETTINGS_FLAGS = [...ROOTS_FLAGS, 'id', 'dom0-only', 'sync-extmods'] as const;
export const SELECTION_FLAGS = ['targets', 'exclude', 'all', 'templates', 'standalones', 'app'] as const;
export const DISPATCH_FLAGS = ['max-concurrency', 'isolation', 'timeout', 'keep-going', 'rollback', 'changed'] as const;
export const OUTPUT_FLAGS = [
  'out',
  'out-indent',
  'show-output',
  'state-output',
  'state-verbose',
  'force-color',
  'no-color',
  'retcode-passthrough',
] as const;
