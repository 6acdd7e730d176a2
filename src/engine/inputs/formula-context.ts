import { diagnosticsOf, QctlError, type Diagnostic } from '../../base/diagnostics/diagnostic.ts';
import { formatDiagnostic } from '../../base/diagnostics/format.ts';
import type { Context } from '../context/context.ts';
import { checkInputs, withDefaults } from './check.ts';
import { inputsOfSls } from './read.ts';

/** The context in which an SLS is rendered and its states run: its formula's defaults are in the pillar. */
export async function formulaContext(context: Context, saltenv: string, sls: string | undefined): Promise<Context> {
  const inputs = sls ? await inputsOfSls(context, saltenv, sls) : [];
  return inputs.length > 0 ? { ...context, pillar: withDefaults(inputs, context.pillar) } : context;
}

/** Checks the inputs of one SLS after another. A fault that several of them share is reported once. */
export class InputCheck {
  readonly #told = new Set<string>();

  constructor(
    private readonly context: Context,
    private readonly report: (fault: Diagnostic) => void,
  ) {}

  async passes(saltenv: string, sls: string): Promise<boolean> {
    const faults = await inputsOfSls(this.context, saltenv, sls).then(
      (inputs) => checkInputs(inputs, this.context.pillar),
      (error: unknown) => {
        if (error instanceof QctlError) return diagnosticsOf(error);
        throw error;
      },
    );
    for (const fault of faults) {
      const text = formatDiagnostic(fault);
      if (!this.#told.has(text)) this.report(fault);
      this.#told.add(text);
    }
    return faults.length === 0;
  }
}
