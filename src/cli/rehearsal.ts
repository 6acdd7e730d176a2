import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { dispatch } from './dispatch.ts';

/** A little of all that most trees use. `@` stands for the folder that holds it, and all that it changes. */
const TREE = {
  'etc/minion': 'file_roots: {base: ["@/salt"]}\n',
  'etc/minion.d/pillar.conf': '# A drop-in.\npillar_roots:\n  base:\n    - "@/pillar"\npillar_opts: True\n',
  'pillar/top.sls': "{{ salt.top.get_top('salt://_tops', opts, saltenv=None, pillar=True) | yaml }}\n",
  'pillar/_tops/base/app.top': "base:\n  '*':\n    - app\n",
  'pillar/app.sls': 'app:\n  port: 8080\n  users: [ann, bo]\n',
  'salt/top.sls': "base:\n  'not qubes:type:template':\n    - match: compound\n    - app\n",
  'salt/app/map.jinja': `{% set app = salt['pillar.get']('app', {'port': 80}) %}
{% macro path(name) -%} {{ '@/out/' ~ name }} {%- endmacro %}`,
  'salt/app/app.conf': `{# A template. #}
{%- for user in users | default([]) if user != 'root' %}
{{ loop.index + 1 }}: {{ user | lower }}:{{ (port | int) * 2 }} on {{ grains['id'] }}
{%- endfor %}
`,
  'salt/app/folder.sls': `"@/out":\n  file.directory:\n    - makedirs: True\n    - mode: '0755'\n`,
  'salt/app/init.sls': `{% from slsdotpath ~ '/map.jinja' import app, path with context %}
include:
  - .folder
{% for n in range(2) %}
{% if n > 0 and pillar.get('app') is defined %}
"{{ path('app.conf') }}":
  file.managed:
    - source: salt://{{ slspath }}/app.conf
    - template: jinja
    - context: {port: {{ app.port }}, users: {{ app.users }}}
    - require:
      - sls: app.folder
{% else %}
note:
  file.managed:
    - name: "{{ path('note') }}"
    - contents: |
        level=1
    - replace: False
    - mode: 644
{% endif %}
{% endfor %}
link:
  file.symlink: [name: "{{ path('link') }}", target: note, require: [file: note]]
edits:
  file.append: [name: "{{ path('note') }}", text: [more]]
level:
  file.replace: [name: "{{ path('note') }}", pattern: '^level=.*', repl: level=2, backup: False]
check:
  cmd.run: [name: 'false', unless: 'true']
`,
};

/**
 * Applies a small tree twice in a temporary folder, so that the code cache can hold the functions that a run calls.
 * Resolves to the exit status.
 */
export async function rehearse(): Promise<number> {
  const folder = mkdtempSync(path.join(tmpdir(), 'qctl-'));
  try {
    for (const [name, text] of Object.entries(TREE)) {
      const file = path.join(folder, name);
      mkdirSync(path.dirname(file), { recursive: true });
      writeFileSync(file, text.replaceAll('@', folder));
    }
    const apply = ['--dom0-only', `--config-dir=${folder}/etc`, '--out=quiet', 'state.apply'];
    return (await dispatch(apply)) || (await dispatch([...apply, 'app', 'pillar={"app": {"port": 8080}}']));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
