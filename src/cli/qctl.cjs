#!/usr/bin/env node
const { lstatSync, mkdirSync } = require('node:fs');
const { enableCompileCache } = require('node:module');

/** Node runs what it finds in its cache, so the folder must be this user's own, and closed to all others. */
function useCompileCache() {
  const folder = `${process.env.TMPDIR || '/tmp'}/qctl-compile-cache-${process.geteuid()}`;
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const found = lstatSync(folder);
    if (found.isDirectory() && found.uid === process.geteuid() && !(found.mode & 0o077)) enableCompileCache(folder);
  } catch {
    // qctl only starts a little later.
  }
}

if (enableCompileCache) useCompileCache();
require('./dom0.js').cli();
