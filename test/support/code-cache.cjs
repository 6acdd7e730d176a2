// Preloaded into the qctl that a test starts. Node 20 has no compile cache, and compiling is half of a short run.
const fs = require('node:fs');
const Module = require('node:module');
const path = require('node:path');
const vm = require('node:vm');

const DIST = path.resolve(__dirname, '../../dist');
const FOLDER = path.resolve(__dirname, '../../.build/test/code-cache');
const compile = Module.prototype._compile;

Module.prototype._compile = function (text, filename, ...rest) {
  if (!filename.startsWith(DIST) || text.startsWith('#!')) return compile.call(this, text, filename, ...rest);
  const built = Math.floor(fs.statSync(filename).mtimeMs / 1000);
  const cache = path.join(FOLDER, `${path.basename(filename)}-${built}`);
  const cachedData = fs.existsSync(cache) ? fs.readFileSync(cache) : undefined;
  // Code from a cache cannot use import().
  const script = new vm.Script(Module.wrap(text.replaceAll('import("node:', 'require("node:')), {
    filename,
    cachedData,
  });
  if (process.env.QCTL_TEST_FILL_CACHE) process.on('exit', () => fs.writeFileSync(cache, script.createCachedData()));
  const require = Module.createRequire(filename);
  return script.runInThisContext().call(this.exports, this.exports, require, this, filename, path.dirname(filename));
};
