import { toDict, type Data } from '../../../../base/python/data.ts';
import type { PyDict } from '../../../../base/python/dict.ts';
import { repr, str } from '../../../../base/python/repr.ts';
import { PyFunction, PyObject, type Value } from '../../../../base/python/value.ts';
import type { FunctionContext } from '../../../../engine/context/define-function.ts';

interface Fields {
  readonly name: string;
  readonly passed: boolean;
  readonly retcode?: number | boolean;
  readonly stdout?: string;
  readonly stderr?: string;
  readonly comment?: string;
  readonly changes?: Data;
}

/** What the qvm functions give a template: an object that is true exactly when the call passed. */
class Status extends PyObject {
  readonly typeName = 'Status';

  constructor(
    private readonly passed: boolean,
    private readonly fields: PyDict,
  ) {
    super();
  }

  override attribute(name: string): Value | undefined {
    if (name === 'passed' || name === 'failed') return new PyFunction(name, () => this.passed === (name === 'passed'));
    return this.fields.get(name);
  }

  override item(key: Value): Value | undefined {
    return this.fields.get(key);
  }

  override names(): string[] {
    return ['passed', 'failed', ...this.fields.keys().map(str)];
  }

  override truthy(): boolean {
    return this.passed;
  }

  override toData(): PyDict {
    const field = (name: string): Value => this.fields.get(name) ?? '';
    // Where no program ran, the comment is all that there is to show.
    const said = field('stdout') || field('stderr') ? {} : { [this.passed ? 'stdout' : 'stderr']: field('comment') };
    return toDict({ retcode: field('retcode'), stdout: field('stdout'), stderr: field('stderr'), ...said });
  }

  override repr(): string {
    return repr(this.toData());
  }
}

export function status(context: FunctionContext, { passed, retcode = Number(!passed), ...given }: Fields): PyObject {
  context.setExitCode(Number(retcode));
  const result = passed && context.test ? null : passed;
  return new Status(passed, toDict({ stdout: '', stderr: '', comment: '', changes: {}, ...given, result, retcode }));
}
