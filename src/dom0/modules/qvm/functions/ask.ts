import { QctlError } from '../../../../base/diagnostics/diagnostic.ts';
import { str } from '../../../../base/python/repr.ts';
import { arg } from '../../../../engine/context/arg.ts';
import { defineFunction } from '../../../../engine/context/define-function.ts';
import { findSubject } from '../subject.ts';
import { status } from './status.ts';

export const qubeArg = arg.string('The qube.').required().alias('name');

const STATES = ['status', 'running', 'halted', 'transient', 'paused'];

export const check = defineFunction({
  effect: 'reads',
  summary: 'Whether a qube exists, or is missing.',
  args: {
    vmname: qubeArg,
    check: arg.choice(['exists', 'missing'], 'What to check.').default('exists'),
    flags: arg.strings('`template`: only a template counts.').default([]),
  },
  async run({ vmname, check, flags }, context) {
    const qube = await findSubject(context, vmname);
    const found = qube !== undefined && (!flags.includes('template') || qube.klass === 'TemplateVM');
    const comment = `${vmname}: ${found ? 'exists' : 'non-existent!'}`;
    const outcome = check === 'missing' ? { passed: !found, retcode: found } : { passed: found };
    return status(context, { name: 'qvm.check', comment, ...outcome });
  },
});

export const state = defineFunction({
  effect: 'reads',
  summary: "A qube's power state, in `stdout`.",
  args: { vmname: qubeArg },
  rest: 'States of which it must be in one: `running`, `halted`, `transient` or `paused`.',
  async run({ vmname }, context, { rest }) {
    const wanted = rest.length > 0 ? rest.map(str) : ['status'];
    const unknown = wanted.find((word) => !STATES.includes(word));
    if (unknown)
      throw new QctlError(`qvm.state has no state '${unknown}'`, { hint: `Use one of: ${STATES.join(', ')}.` });
    const qube = await findSubject(context, vmname);
    if (!qube)
      return status(context, { name: 'qvm.state', passed: false, stderr: `there is no qube named '${vmname}'` });
    const passed = wanted.includes('status') || wanted.includes(qube.state.toLowerCase());
    return status(context, { name: 'qvm.state', passed, stdout: qube.state, comment: qube.state });
  },
});
