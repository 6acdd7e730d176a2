import manifest from '../../package.json' with { type: 'json' };
import { flag, FLAG_NAMES } from '../cli/flags.ts';
import { flagUsage, listedCommands } from '../cli/help.ts';

const roff = (text: string): string =>
  `\\&${text.replaceAll('\\', '\\e').replaceAll('-', '\\-').replaceAll("'", '\\(aq')}`;

const terms = (pairs: readonly (readonly [string, string])[]): string[] =>
  pairs.flatMap(([term, meaning]) => ['.TP', `\\fB${roff(term)}\\fR`, roff(meaning)]);

const page = [
  `.TH QCTL 1 "" "qctl ${manifest.version}"`,
  '.SH NAME',
  'qctl \\- apply Salt state trees to dom0 and its qubes',
  '.SH SYNOPSIS',
  ...terms(listedCommands().map(({ usage, summary }) => [`qctl ${usage}`, summary])),
  '.SH DESCRIPTION',
  roff('qctl reads the same settings, states and pillar as qubesctl, and takes the same command lines.'),
  roff(
    "It applies dom0's states first. Each qube's states are then rendered in a disposable and dispatched over qrexec.",
  ),
  '.SH OPTIONS',
  roff('Flags may stand anywhere, and be cut to a unique prefix.'),
  ...terms(FLAG_NAMES.map((name) => [flagUsage(name), flag(name).doc])),
  '.SH EXIT STATUS',
  roff('0 only if everything that was asked for succeeded.'),
  '.SH FILES',
  ...terms([
    ['/etc/salt/minion, /etc/salt/minion.d/*.conf', 'the settings'],
    ['/var/log/qubes/mgmt-NAME.log', "each qube's runs"],
    ['/usr/share/doc/qctl', 'the manual'],
  ]),
  '.SH EXAMPLES',
  ...terms([
    ['qctl --all state.apply', 'Apply the enabled tops everywhere.'],
    [
      'qctl --skip-dom0 --targets=work state.apply mail saltenv=user test=True',
      'Show what one SLS would change in one qube.',
    ],
  ]),
];

process.stdout.write(`${page.join('\n')}\n`);
