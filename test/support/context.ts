import assert from 'node:assert/strict';
import { diagnosticsOf, QctlError } from '../../src/base/diagnostics/diagnostic.ts';
import { formatDiagnostic } from '../../src/base/diagnostics/format.ts';
import { findSite } from '../../src/cli/site.ts';
import { openDom0 } from '../../src/dom0/open.ts';
import { loadSettings } from '../../src/dom0/settings/load.ts';
import { tree } from './qctl.ts';

/** The context of a Salt set-up in a temporary folder, in this process, with the warnings that it collects. */
export async function contextOf(files) {
  const { root } = tree(files);
  const [site, warnings] = [findSite({}), []];
  const settings = loadSettings(site, `${root}/etc/salt`, (diagnostic) => warnings.push(diagnostic));
  const emit = (event) => event.type === 'warning' && warnings.push(event.diagnostic);
  const { context } = await openDom0(site, settings, emit, new AbortController().signal);
  return { context, root, warnings };
}

/** The errors that a promise fails with, each as the user would see it. */
export async function failuresOf(promise) {
  const thrown = await promise.then(
    () => assert.fail('it did not fail'),
    (error) => error,
  );
  assert.ok(thrown instanceof QctlError, thrown);
  return diagnosticsOf(thrown).map(formatDiagnostic);
}
