import type { Diagnostic } from '../base/diagnostics/diagnostic.ts';
import type { Data } from '../base/python/data.ts';
import type { CommandLine } from './command-line.ts';
import { DISPATCH_FLAGS, OUTPUT_FLAGS, ROOTS_FLAGS, SELECTION_FLAGS, SETTINGS_FLAGS, type FlagName } from './flags.ts';

interface CommandCode {
  /** Resolves to the exit status. */
  run(line: CommandLine): Promise<number>;
  /** What `--out=json` prints where `run` throws, if the command's document is not one of targets. */
  errorDocument?(errors: readonly Diagnostic[]): Data;
}

export interface Command {
  /** What follows `qctl`, for the help. */
  readonly usage: string;
  readonly summary: string;
  /** It is there for a program to call, and left out of the help. */
  readonly hidden?: boolean;
  /** It sees to `--sandbox` itself, and is not run in that sandbox's dom0. */
  readonly staysOutside?: boolean;
  /** The flags that it honours. Any other is refused. */
  readonly flags: readonly FlagName[];
  /** For the help, where a flag means something else here. */
  readonly flagDocs?: Partial<Record<FlagName, string>>;
  /** Loaded only when it is run. */
  readonly load: () => Promise<CommandCode>;
}

const JSON_ONLY = 'json, in place of plain lines';

/** What runs where the first word is no command's name. */
export const CALL: Command = {
  usage: 'FUNCTION [ARG...] [KEY=VALUE...]',
  summary: 'Run a function, such as state.apply, in dom0 and then in the selected qubes.',
  flags: [
    ...SELECTION_FLAGS,
    'skip-dom0',
    'skip-top-check',
    ...DISPATCH_FLAGS,
    'apply-to-sys',
    'yes',
    ...OUTPUT_FLAGS,
    ...SETTINGS_FLAGS,
  ],
  load: () => import('./commands/call.ts'),
};

export const COMMANDS: ReadonlyMap<string, Command> = new Map<string, Command>(
  Object.entries({
    provision: {
      usage: 'provision FORMULA... [--then SLS] [--plan] [--rebuild] [KEY=VALUE...]',
      summary: 'Apply formulas by their own top files: in dom0, then in the qubes that those name.',
      flags: [
        'then',
        'plan',
        'rebuild',
        ...CALL.flags.filter((name) => name !== 'dom0-only' && name !== 'skip-top-check'),
      ],
      load: () => import('./commands/provision.ts'),
    },
    diff: {
      usage: 'diff [FORMULA...] [--then SLS] [KEY=VALUE...]',
      summary: 'Show what the highstate or these formulas would change. Exits 3 if anything differs.',
      flags: [
        ...SELECTION_FLAGS,
        ...(['skip-dom0', 'then', 'out', 'force-color', 'no-color'] as const),
        ...DISPATCH_FLAGS.filter((name) => name !== 'rollback'),
        ...SETTINGS_FLAGS,
      ],
      flagDocs: { out: JSON_ONLY },
      load: () => import('./commands/diff.ts'),
    },
    disposable: {
      usage: 'disposable [--from TEMPLATE] [--keep] [SLS] [KEY=VALUE...] [-- COMMAND...]',
      summary: 'Make a disposable, apply the states, run the command there, and remove it.',
      flags: [
        'from',
        'keep',
        'isolation',
        'timeout',
        'show-output',
        'state-output',
        'state-verbose',
        'force-color',
        'no-color',
        ...ROOTS_FLAGS,
      ],
      load: () => import('./commands/disposable.ts'),
    },
    export: {
      usage: 'export DIR [--packages]',
      summary: "Write a state tree for this machine's qubes, in a new or empty folder.",
      staysOutside: true,
      flags: ['packages', ...SELECTION_FLAGS, 'max-concurrency', 'isolation', 'timeout', 'config-dir', 'log-level'],
      flagDocs: { all: 'every qube, and the global properties (the default)' },
      load: () => import('./commands/export.ts'),
    },
    test: {
      usage: 'test [FORMULA...]',
      summary: 'Provision each formula twice in a throw-away sandbox, and check what its test file expects.',
      staysOutside: true,
      flags: [
        'out',
        'force-color',
        'no-color',
        'max-concurrency',
        'isolation',
        'timeout',
        'dom0-only',
        'stock-formulas',
        ...ROOTS_FLAGS,
      ],
      flagDocs: {
        out: JSON_ONLY,
        'dom0-only': 'makes no difference: a test never needs Qubes',
        sandbox: "test that sandbox's tree, and leave it as it is",
      },
      load: () => import('./commands/test.ts'),
    },
    'test-trial': {
      usage: 'test-trial',
      summary: "Run one variant of a formula's test, in the sandbox that was made for it.",
      hidden: true,
      flags: [],
      load: () => import('./commands/test-trial.ts'),
    },
    history: {
      usage: 'history [last | ID] [--file PATH] | history prune [KEEP]',
      summary: 'List the runs that applied states, show one, or say which changed a file.',
      flags: ['targets', 'file', 'out', 'config-dir', 'dom0-only', 'log-level', 'no-color'],
      flagDocs: {
        out: JSON_ONLY,
        targets: 'only these targets: names and globs',
        'dom0-only': 'makes no difference: the history needs no Qubes',
      },
      load: () => import('./commands/history.ts'),
    },
    undo: {
      usage: 'undo [ID] [--yes]',
      summary: "Put back the templates and the qubes' settings that the last run changed.",
      flags: ['yes', 'out', 'config-dir', 'log-level', 'no-color'],
      flagDocs: { out: JSON_ONLY },
      load: () => import('./commands/undo.ts'),
    },
    doctor: {
      usage: 'doctor',
      summary: 'Check qubesd, the management disposable, the settings, the roots and the qrexec policy.',
      flags: ['isolation', 'out', ...SETTINGS_FLAGS],
      flagDocs: { out: JSON_ONLY },
      load: () => import('./commands/doctor.ts'),
    },
    lint: {
      usage: 'lint [FORMULA|SLS...] [KEY=VALUE...]',
      summary: 'Find what is wrong with states, for dom0 and each qube. It starts and changes nothing.',
      flags: ['targets', 'out', 'stock-formulas', ...SETTINGS_FLAGS],
      flagDocs: { out: JSON_ONLY },
      load: () => import('./commands/lint.ts'),
    },
    explain: {
      usage:
        'explain config KEY | top QUBE [FORMULA] | pillar KEY | changed QUBE | state ID [SLS|FORMULA] | policy SERVICE[+ARG] SOURCE TARGET',
      summary:
        'Show a value, the file and line that set it, and what it overrode or what was ignored; or what decides a qrexec call.',
      flags: ['targets', 'out', 'stock-formulas', ...SETTINGS_FLAGS],
      flagDocs: { out: JSON_ONLY },
      load: () => import('./commands/explain.ts'),
    },
    doc: {
      usage: 'doc [--formula] [NAME...]',
      summary: "Show a state, a function or a family of them, or write a formula's page in Markdown.",
      flags: ['formula', ...SETTINGS_FLAGS],
      load: () => import('./commands/doc.ts'),
    },
    complete: {
      usage: 'complete -- WORD...',
      summary: 'List what the last word may become.',
      hidden: true,
      flags: [],
      load: () => import('./commands/complete.ts'),
    },
  }),
);
