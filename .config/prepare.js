// Builds the package for npm ci, npm pack and an install from git. It runs before any dependency is sure to be there.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

const npm = (...args) => execFileSync('npm', [...args, '--global=false'], { stdio: ['ignore', 2, 2] });

// For `npm install --global git+URL`, npm installs no dependencies in its temporary clone. It also leaves a link to
// that clone in the package's place, through which it would then unpack the package, only to delete it with the clone.
function mendGlobalInstallFromGit() {
  const place = path.join(process.env.npm_config_global_prefix, 'lib/node_modules/qctl');
  if (fs.lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink()) {
    fs.rmSync(place);
    fs.mkdirSync(place);
  }
}

if (process.env.npm_config_global === 'true' && path.basename(process.cwd()).startsWith('git-clone')) {
  mendGlobalInstallFromGit();
}
if (!fs.existsSync('node_modules/esbuild')) npm('ci', '--ignore-scripts', '--include=dev');
npm('run', '--silent', 'build');
npm('run', '--silent', 'types');
