import assert from 'node:assert/strict';
import { test } from 'node:test';
import { headerOf } from '../../src/authoring/doc/header.ts';
import { tree } from '../support/qctl.ts';

const { run } = tree({
  'srv/salt/git/init.sls': `{#
SPDX-FileCopyrightText: 2024 Someone
SPDX-License-Identifier: MIT
#}
# vim: set ft=yaml :
# Serves repositories.
include: [.install]
`,
  'srv/salt/git/init.top': 'base:\n  tpl-git: [git.install]\n',
  'srv/salt/git/install.sls': `{#- Installs the server. -#}
{% if grains['id'] != 'dom0' %}
packages: pkg.installed
{% endif %}
`,
  'srv/salt/git/odd.sls': "{{ grains['absent'] }}: test.nop\n",
  'srv/salt/git/inputs.yaml': `git:owner: {type: string, required: true, description: Who owns them.}
git:key: {type: string, secret: true, default: not-for-pages}
`,
});

test("a formula's page has its comments, inputs, targets and states", async () => {
  const { stdout } = await run('doc', '--formula', 'git');
  assert.match(stdout, /^# git\n\nServes repositories.\n\n## Inputs/);
  assert.match(stdout, /\| `git:owner` \| string \| required \| Who owns them. \|/);
  assert.match(stdout, /\| `tpl-git` \| `git.install` \|/);
  assert.match(stdout, /### git.install\n\nInstalls the server.\n\n.*\n.*\n\| `packages` \| `pkg.installed` \|/);
  assert.match(stdout, /### git.odd\n\nIts states are not listed/);
  assert.doesNotMatch(stdout, /SPDX|not-for-pages/);
});

test('a family wins over a formula of its name, and says how to get the other', async () => {
  assert.match((await run('doc', 'git')).stdout, /git\.latest[^]*qctl doc --formula git/);
  assert.match((await run('doc', 'git.install')).stdout, /^# git.install/);
  assert.match((await run('doc', '--formula', 'gti')).stderr, /Did you mean 'git'/);
});

test('prose is not taken for a licence', () => {
  assert.deepEqual(headerOf('# Provided "AS IS".\n\n# Copies the file as is.\n'), ['Copies the file as is.']);
});
