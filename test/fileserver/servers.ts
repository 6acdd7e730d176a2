import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { findSite } from '../../src/cli/site.ts';
import { openFileServers } from '../../src/dom0/fileserver/open.ts';
import { loadSettings } from '../../src/dom0/settings/load.ts';
import { tree } from '../support/qctl.ts';

/** The file servers of a new tree. `links` maps a path in it to a link's target. */
export function servers(files, links = {}) {
  const { root } = tree(files);
  const link = (name, target) => {
    fs.mkdirSync(path.dirname(`${root}/${name}`), { recursive: true });
    fs.symlinkSync(target.replace('@ROOT@', root), `${root}/${name}`);
  };
  for (const entry of Object.entries(links)) link(...entry);
  const warnings = [];
  const warn = ({ message }) => warnings.push(message);
  const site = findSite({});
  return { root, link, warnings, ...openFileServers(site, loadSettings(site, `${root}/etc/salt`, warn), warn) };
}

export async function textOf(server, file, saltenv = 'base') {
  const found = await server.find(saltenv, file);
  return found && (await server.read(found)).toString();
}

/** Runs a script in `repo`, where `save` commits everything. */
export function inRepository(root, script) {
  const start = `mkdir -p repo; cd repo; [ -d .git ] || git init -q -b master
    save() { git add -A; git -c user.name=t -c user.email=t@example.org commit -qm saved; }`;
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };
  return execFileSync('sh', ['-ec', `${start}\n${script}`], { cwd: root, env })
    .toString()
    .trim();
}
