import path from 'node:path';
import { QctlError, type SourceLocation } from '../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../base/diagnostics/near-name.ts';
import { merge } from '../../base/merge.ts';
import { PyDict } from '../../base/python/dict.ts';
import { decodeSource } from '../../base/source.ts';
import type { FileServer } from '../../engine/fileserver/file-server.ts';
import { findSls } from '../../engine/sls/names.ts';
import { loadYaml } from '../../language/yaml/load.ts';
import { readExpectations, type Expectation } from './expectation.ts';
import { Field } from './field.ts';
import type { Formula, Formulas } from './formulas.ts';

export const MAX_TEST_FILE_BYTES = 4 * 1024 * 1024;

export interface FleetFile {
  readonly source: string;
  readonly bytes: Buffer;
}

/** One variant of one formula: what is done in one sandbox. */
export interface Trial {
  readonly formula: Formula;
  /** Missing for the formula as it is. */
  readonly variant?: string;
  readonly pillar: PyDict;
  readonly expectations: readonly Expectation[];
  readonly requires: readonly Formula[];
  readonly lastPass: readonly string[];
  /** For a formula with no top file. */
  readonly targets: readonly string[];
  readonly fleet?: FleetFile;
}

async function readFile(files: FileServer, saltenv: string, name: string): Promise<FleetFile | undefined> {
  const file = await files.find(saltenv, name);
  if (!file || file.size <= MAX_TEST_FILE_BYTES) return file && { source: file.source, bytes: await files.read(file) };
  throw new QctlError(`the file is larger than ${MAX_TEST_FILE_BYTES} bytes`, { location: { file: file.source } });
}

async function readDocument(files: FileServer, { saltenv, testFile }: Formula): Promise<Field> {
  const file = testFile === undefined ? undefined : await readFile(files, saltenv, testFile);
  const start: SourceLocation = { file: file?.source ?? '', line: 1 };
  return new Field('the test file', file ? loadYaml(decodeSource(file.bytes, file.source)) : null, start);
}

async function readFleet(files: FileServer, { saltenv, testFile = '' }: Formula, field: Field): Promise<FleetFile> {
  if (field.value instanceof PyDict)
    field.fail("'fleet' must name a file", 'Move these lines to fleet.yaml beside it.');
  const name = path.join(path.dirname(testFile), field.text());
  if (name.startsWith('../') || path.isAbsolute(field.text()))
    field.fail('the fleet file must lie in the same roots', 'Write its path from the folder of the test file.');
  const file = await readFile(files, saltenv, name);
  if (file) return file;
  const beside = (await files.list(saltenv, '')).files.map((each) => path.relative(path.dirname(testFile), each));
  return field.fail(`there is no fleet file ${name}`, didYouMean(field.text(), beside));
}

function formulaIn(field: Field, formulas: Formulas): Formula {
  try {
    return formulas.named(field.text());
  } catch (error) {
    if (error instanceof QctlError) error.location ??= field.location;
    throw error;
  }
}

async function slsIn(field: Field, files: FileServer, formulas: Formulas): Promise<string> {
  const { name, saltenv } = formulaIn(field, formulas);
  return (await findSls({ files }, saltenv, name)) ? name : field.fail(`there is no SLS '${name}'`);
}

const pillarIn = (field: Field | undefined): PyDict => field?.mapping('pillar keys and their values') ?? new PyDict();

/** The trials that a formula's test file asks for: the formula as it is, and then each variant. */
export async function trialsOf(formula: Formula, files: FileServer, formulas: Formulas): Promise<Trial[]> {
  const { name, saltenv, hasTop } = formula;
  const document = await readDocument(files, formula);
  const keys = document.keys('a test file', ['pillar', 'expect', 'variants', 'fleet', 'requires', 'then', 'targets']);
  if (hasTop) keys.targets?.fail(`the top file of ${name} already names its targets`, "Leave 'targets' out.");
  else if (await findSls({ files }, saltenv, name)) keys.then?.fail(`'then' needs a top file, and ${name} has none`);
  else document.fail(`${name} has neither a top file nor an SLS to test`, `Add ${name.replaceAll('.', '/')}/init.top.`);

  const plain: Trial = {
    formula,
    pillar: pillarIn(keys.pillar),
    expectations: readExpectations(keys.expect),
    requires: keys.requires?.several().map((field) => formulaIn(field, formulas)) ?? [],
    lastPass: await Promise.all(keys.then?.several().map((field) => slsIn(field, files, formulas)) ?? []),
    targets: keys.targets?.texts() ?? [],
    fleet: keys.fleet && (await readFleet(files, formula, keys.fleet)),
  };
  const variants = keys.variants?.entries("names, each with its 'pillar' and 'expect' below it") ?? [];
  return [
    plain,
    ...variants.map((variant) => {
      const own = variant.keys('a variant', ['pillar', 'expect']);
      if (!own.pillar) variant.fail(`the variant '${variant.name}' has no 'pillar'`, 'Say there how it differs.');
      const pillar = merge(plain.pillar, pillarIn(own.pillar), { strategy: 'recurse' });
      return { ...plain, variant: variant.name, pillar, expectations: readExpectations(own.expect) };
    }),
  ];
}
