import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { toDict } from '../../../base/python/data.ts';
import { PyDict } from '../../../base/python/dict.ts';
import { compileAsWritten, renderHigh } from '../../../engine/compile/compile.ts';
import { commaList } from '../../../engine/context/comma-list.ts';
import type { Context } from '../../../engine/context/context.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';
import { listSls } from '../../../engine/sls/names.ts';
import type { Assignment } from '../../../engine/top/assignment.ts';
import { highstateChunks, modsArg, requestArgs, requestContext, slsHigh, topAssignments } from './request.ts';

const slsArgs = { mods: modsArg.required(), ...requestArgs };

async function readAsWritten(context: Context, mods: readonly string[]) {
  const high = await slsHigh(context, mods);
  return { high, chunks: compileAsWritten(context, high) };
}

function namesIn(assignments: readonly Assignment[], saltenv: string): string[] {
  return assignments.filter((assignment) => assignment.saltenv === saltenv).map(({ sls }) => sls);
}

export const show_sls = defineFunction({
  effect: 'reads',
  compilesSls: true,
  summary: 'Show the data of SLS files and all that they include, once rendered.',
  args: slsArgs,
  positional: 3,
  run: async (args, context) => (await readAsWritten(await requestContext(context, args), args.mods)).high,
});

export const show_low_sls = defineFunction({
  effect: 'reads',
  compilesSls: true,
  summary: 'Show the states of SLS files, one entry for each, in order.',
  details: 'As in Salt, `extend`, `exclude`, `use` and the `_in` forms are left as they were written.',
  args: slsArgs,
  positional: 3,
  async run(args, context) {
    const { chunks } = await readAsWritten(await requestContext(context, args), args.mods);
    return chunks.map(({ low }) => low);
  },
});

export const sls_exists = defineFunction({
  effect: 'reads',
  summary: 'Tell whether SLS files exist and compile.',
  args: slsArgs,
  positional: 3,
  async run(args, caller) {
    const context = await requestContext(caller, args);
    try {
      await readAsWritten(context, args.mods);
      return true;
    } catch (error) {
      if (error instanceof QctlError) return false;
      throw error;
    }
  },
});

export const id_exists = defineFunction({
  effect: 'reads',
  compilesSls: true,
  summary: 'Tell whether SLS files declare all of the given IDs.',
  args: { ids: commaList('The IDs to look for.').required(), ...slsArgs },
  positional: 4,
  async run(args, context) {
    const { chunks } = await readAsWritten(await requestContext(context, args), args.mods);
    const declared = new Set(chunks.map(({ id }) => id));
    return args.ids.every((id) => declared.has(id));
  },
});

export const show_highstate = defineFunction({
  effect: 'reads',
  summary: 'Show the data of every SLS that the tops assign, once rendered.',
  args: requestArgs,
  positional: 0,
  async run(args, caller) {
    const context = await requestContext(caller, args);
    return renderHigh(context, await topAssignments(context));
  },
});

export const show_lowstate = defineFunction({
  effect: 'reads',
  summary: 'Show the states that a highstate would run, fully compiled and in order.',
  args: requestArgs,
  positional: 0,
  run: async (args, context) =>
    (await highstateChunks(await requestContext(context, args)))?.map(({ low }) => low) ?? [],
});

export const show_states = defineFunction({
  effect: 'reads',
  summary: 'List the SLS files whose states a highstate would run.',
  args: requestArgs,
  positional: 0,
  async run(args, context) {
    const chunks = await highstateChunks(await requestContext(context, args));
    return [...new Set(chunks?.map(({ sls }) => sls ?? null))];
  },
});

export const show_top = defineFunction({
  effect: 'reads',
  summary: 'Show the SLS files that the tops assign, by environment.',
  args: requestArgs,
  positional: 0,
  async run(args, context) {
    const assignments = await topAssignments(await requestContext(context, args));
    const environments = new Set(assignments.map(({ saltenv }) => saltenv));
    return new PyDict([...environments].map((saltenv) => [saltenv, namesIn(assignments, saltenv)]));
  },
});

export const show_state_usage = defineFunction({
  effect: 'reads',
  summary: 'List, for each environment, the SLS files that the tops name and those that they do not.',
  args: requestArgs,
  positional: 0,
  async run(args, caller) {
    const context = await requestContext(caller, args);
    const assignments = await topAssignments(context);
    const usage = new PyDict();
    for (const saltenv of await context.files.environments()) {
      const [all, named] = [await listSls(context, saltenv), new Set(namesIn(assignments, saltenv))];
      const [used, unused] = [all.filter((sls) => named.has(sls)), all.filter((sls) => !named.has(sls))];
      const counts = { count_all: all.length, count_used: used.length, count_unused: unused.length };
      usage.set(saltenv, toDict({ used, unused, ...counts }));
    }
    return usage;
  },
});
