import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { builtInFunctions, builtInStates } from '../../src/dom0/modules/catalogues.ts';
import { arg } from '../../src/engine/context/arg.ts';
import { argumentNames } from '../../src/engine/context/bind-args.ts';
import { change } from '../../src/engine/context/plan.ts';
import { isRunnersKey } from '../../src/engine/context/runner-args.ts';
import { runStates } from '../support/run-states.ts';

/** Runs one state with these arguments. */
async function run(written) {
  let acted = false;
  const args = {
    verify: arg.unsupported('Check it yourself.'),
    colour: arg.harmless('Nothing is printed.', 'auto'),
    template: arg.flag(''),
    context: arg.dict('').usedIf((given) => given.has('template')),
  };
  const plan = () => change({ new: 1 }, () => void (acted = true));
  const states = { 'x.do': { summary: '', args, takesVariables: (low) => low.has('template'), plan } };
  const { byId, events } = await runStates(`a: {x: [do, ${written}]}`, { states });
  const warnings = events.filter(({ type }) => type === 'warning').map(({ diagnostic }) => diagnostic.message);
  assert.equal(acted, byId.a.result);
  return acted ? warnings : byId.a.comment;
}

test("an unsupported argument fails the state before it acts, unless it has Salt's default", async () => {
  assert.match(await run('verify: true'), /'verify' is not supported/);
  assert.deepEqual(await run('verify: false'), []);
  assert.deepEqual(await run('verify: null'), []);
});

test('a harmless or unknown argument only warns', async () => {
  assert.deepEqual(await run('colour: red'), ["x.do: 'colour' is ignored"]);
  assert.deepEqual(await run('colour: auto'), []);
  assert.deepEqual(await run('shade: red'), ["x.do has no argument 'shade'; it is ignored"]);
});

test('a state that asks for a dry run of its own is refused', async () => {
  for (const name of ['test', 'Test', 'dry_run']) assert.match(await run(`${name}: true`), /give test=True/);
});

test('a wrong value is an error only where it is used', async () => {
  assert.match(await run('template: true, context: [1]'), /'context' must be a mapping/);
  assert.deepEqual(await run('context: [1]'), ["x.do: 'context' must be a mapping, not [1]; it is not used here"]);
});

test("a template's variable warns only where it looks like a misspelt argument", async () => {
  assert.deepEqual(await run('template: true, viewer: zathura'), []);
  assert.match((await run('template: true, contxt: {}'))[0], /'contxt'; it is only a variable/);
});

/** Each line is a name, and the parameters that it has in Salt 3006.0 or in Salt's branch of March 2025. */
function undeclared(file, catalogue, isTaken) {
  const lines = fs
    .readFileSync(`${import.meta.dirname}/${file}`, 'utf8')
    .trim()
    .split('\n');
  return lines.flatMap((line) => {
    const [owner, ...names] = line.split(' ');
    const definition = catalogue.get(owner);
    const declared = argumentNames(definition.args);
    return names
      .filter((name) => !declared.includes(name) && !isTaken(name, definition))
      .map((name) => `${owner} ${name}`);
  });
}

test('no argument that Salt takes is passed over as unknown', () => {
  assert.deepEqual(undeclared('salt-arguments.txt', builtInStates, isRunnersKey), []);
});

test("every function takes Salt's arguments", () => {
  assert.deepEqual(
    undeclared('salt-function-arguments.txt', builtInFunctions, (_, { keywords }) => keywords),
    [],
  );
});
