import { appends, ping, QCTL_IN_DOM0, statesInDom0 } from './dom0.ts';
import { ansible, saltSsh } from './peers.ts';
import { pillarFiles } from './pillar.ts';
import {
  BOOT_SECONDS,
  FLEET,
  haltedQubes,
  qubesctlSeconds,
  runningQube,
  templatesAndQubes,
  unchangedQubes,
  unmatchedQubes,
} from './qubes.ts';

export const BASELINE = {
  name: 'node',
  work: "`node -e ''`",
  prepare: () => ({ argv: [process.execPath, '-e', ''], check: () => undefined }),
};

/**
 * `prepare` makes what a row needs, and gives its command and the check of its output. A goal is a multiple of the row
 * that it is `of`, or else of the baseline. `peer` names the program of a row that is not qctl's. `model` is what
 * qubesctl would take, in seconds.
 */
export const ROWS = [
  { name: 'ping', work: '`--dom0-only test.ping`', goal: { times: 3 }, prepare: () => ping(QCTL_IN_DOM0) },
  { name: 'ping', work: '`test.ping`', peer: 'salt-call', prepare: (_, program) => ping([program, '--local']) },
  {
    name: 'dom0',
    work: '100 states in dom0',
    goal: { times: 7, mebibytes: 100 },
    prepare: () => statesInDom0(QCTL_IN_DOM0, 100),
  },
  {
    name: 'dom0',
    work: '100 states',
    peer: 'salt-call',
    prepare: (_, program) => statesInDom0([program, '--local'], 100),
  },
  {
    name: 'dom0',
    work: "100 states, on Salt's development branch",
    peer: 'salt-call-devel',
    prepare: (_, program) => statesInDom0([program, '--local'], 100),
  },
  { name: 'dom0', work: '100 steps', peer: 'ansible-playbook', prepare: (_, program) => ansible(program) },
  {
    name: 'dom0',
    work: '100 steps, with Mitogen',
    peer: 'ansible-mitogen',
    prepare: (_, program) => ansible(program, 'mitogen_linear'),
  },
  {
    name: 'dom0-1000',
    work: '1,000 states in dom0',
    goal: { times: 10, of: 'dom0' },
    prepare: () => statesInDom0(QCTL_IN_DOM0, 1000),
  },
  {
    name: 'dom0-10000',
    work: '10,000 states in dom0',
    goal: { times: 10, of: 'dom0-1000' },
    slow: true,
    prepare: () => statesInDom0(QCTL_IN_DOM0, 10_000),
  },
  { name: 'pillar-300', work: '300 pillar files of ten keys under one mapping', prepare: () => pillarFiles(300) },
  {
    name: 'pillar-3000',
    work: 'The same, 3,000 files',
    goal: { times: 10, of: 'pillar-300' },
    prepare: () => pillarFiles(3000),
  },
  { name: 'append-300', work: '300 `file.append` states on one file', prepare: () => appends(300) },
  {
    name: 'append-3000',
    work: 'The same, 3,000',
    goal: { times: 10, of: 'append-300' },
    slow: true,
    prepare: () => appends(3000),
  },
  {
    name: 'qube',
    work: '100 states in one running qube, `--isolation=jail`',
    goal: { times: 16 },
    needsRoot: true,
    prepare: (scope) => runningQube(scope, 'jail'),
  },
  { name: 'qube', work: '100 states over a local pipe', peer: 'salt-ssh', prepare: (_, program) => saltSsh(program) },
  {
    name: 'qube-dispvm',
    work: '100 states in one running qube, through a disposable that has Node and boots at once',
    needsRoot: true,
    prepare: (scope) => runningQube(scope, 'dispvm', true),
  },
  {
    name: 'qube-sent',
    work: "The same, where dom0's Node is sent",
    needsRoot: true,
    prepare: (scope) => runningQube(scope, 'dispvm'),
  },
  {
    name: 'skip',
    work: '`--all state.apply`, 200 qubes that no top matches',
    goal: { times: 20 },
    prepare: (scope) => unmatchedQubes(scope, 200, { 'other-*': ['load'] }),
  },
  {
    name: 'skip-pillar',
    work: 'The same, with a top that matches on `qubes:type`',
    goal: { times: 20 },
    prepare: (scope) => unmatchedQubes(scope, 200, { 'qubes:type:standalone': [{ match: 'pillar' }, 'load'] }),
  },
  {
    name: 'skip-tags',
    work: 'The same, on `qubes:tags`',
    goal: { times: 20 },
    prepare: (scope) => unmatchedQubes(scope, 200, { 'qubes:tags:other': [{ match: 'pillar' }, 'load'] }),
  },
  {
    name: 'skip-render',
    work: 'The same, on any other pillar key',
    prepare: (scope) => unmatchedQubes(scope, 200, { 'role:other': [{ match: 'pillar' }, 'load'] }),
  },
  {
    name: 'changed',
    work: '`--all --changed state.apply`, 200 qubes for which nothing differs',
    goal: { times: 20 },
    needsRoot: true,
    model: qubesctlSeconds(200),
    prepare: (scope) => unchangedQubes(scope, 200),
  },
  {
    name: 'waits',
    work: '4 templates and 16 qubes on them, 2 s to boot and 2 s to halt, 4 at a time, where dom0 sends its Node',
    goal: { seconds: 18.2 },
    needsRoot: true,
    slow: true,
    model: qubesctlSeconds(FLEET.templates * (1 + FLEET.qubesOnEach)),
    prepare: templatesAndQubes,
  },
  {
    name: 'boot-jail',
    work: `100 states in each of 20 qubes that take ${BOOT_SECONDS} s to boot, \`--isolation=jail\``,
    needsRoot: true,
    slow: true,
    prepare: (scope) => haltedQubes(scope, 20, 'jail'),
  },
  {
    name: 'boot-dispvm',
    work: 'The same, through disposables that have Node',
    goal: { times: 1.1, of: 'boot-jail' },
    needsRoot: true,
    slow: true,
    prepare: (scope) => haltedQubes(scope, 20, 'dispvm', true),
  },
  {
    name: 'boot-sent',
    work: "The same, where dom0's Node is sent to each",
    needsRoot: true,
    slow: true,
    prepare: (scope) => haltedQubes(scope, 20, 'dispvm'),
  },
];
