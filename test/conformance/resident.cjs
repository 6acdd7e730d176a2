// Runs the built qctl again and again in one process, afresh each time. Starting Node would be most of a case's time.
const fs = require('node:fs');
const { createRequire } = require('node:module');
const path = require('node:path');
const vm = require('node:vm');

const FILE = path.resolve(__dirname, '../../dist/dom0.js');
const text = fs.readFileSync(FILE, 'utf8').replaceAll('import("node:', 'require("node:');
const load = vm.compileFunction(text, ['exports', 'require', '__dirname', '__filename'], { filename: FILE });

process.on('message', ({ argv, cwd, env }) => {
  process.chdir(cwd);
  Object.assign(process.env, env);
  process.argv = [process.execPath, path.join(FILE, '../qctl.js'), ...argv];
  const printed = { stdout: '', stderr: '' };
  for (const name of Object.keys(printed)) {
    process[name].removeAllListeners('error').write = (chunk, done) => ((printed[name] += chunk), done?.(), true);
  }
  // The run is over when a process would end: once it has nothing left to wait for.
  process.channel.unref();
  process.once('beforeExit', () => {
    process.emit('exit');
    for (const event of ['exit', 'SIGINT', 'SIGTERM', 'SIGHUP']) process.removeAllListeners(event);
    process.channel.ref();
    process.send({ ...printed, exitCode: process.exitCode });
    process.exitCode = 0;
  });
  const program = {};
  load(program, createRequire(FILE), path.dirname(FILE), FILE);
  program.cli();
});
