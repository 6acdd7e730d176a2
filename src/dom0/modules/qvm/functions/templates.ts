import { arg } from '../../../../engine/context/arg.ts';
import { defineFunction } from '../../../../engine/context/define-function.ts';
import { adminOf } from '../subject.ts';
import { installTemplate, templateInfo } from '../templates.ts';

const name = arg.string('The template.').required();

export const info = defineFunction({
  effect: 'reads',
  summary: 'What qvm-template knows of an installed template; empty for an unknown one.',
  args: { name },
  run({ name }, context) {
    adminOf(context);
    return templateInfo(context, name);
  },
});

export const install = defineFunction({
  effect: 'changes',
  summary: 'Install a template with qvm-template.',
  args: {
    name,
    version: arg.string('Its version.'),
    fromrepo: arg.string('The repository to take it from.'),
    pool: arg.string('The storage pool to put it in.'),
  },
  async run({ name, version, ...options }, context) {
    adminOf(context);
    return { info: await installTemplate(context, version ? `${name}-${version}` : name, options) };
  },
});
