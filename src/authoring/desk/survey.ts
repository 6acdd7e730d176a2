import { compileHigh, type Chunk } from '../../compile/compile.ts';
import { gatherHigh } from '../../compile/high.ts';
import { Problems } from '../../compile/problems.ts';
import type { Context } from '../../context/context.ts';
import { diagnosticsOf, type Diagnostic } from '../../diagnostics/diagnostic.ts';
import type { ServedFile } from '../../fileserver/file-server.ts';
import type { PyDict } from '../../render/python/dict.ts';
import type { Value } from '../../render/python/value.ts';
import { renderData } from '../../sls/render.ts';
import type { Assignment } from '../../top/assignment.ts';
import type { PreviewTarget } from './desk.ts';
import { watchRender, type Rendering } from './rendering.ts';

/** Lets the compiler go on with what is sound. */
class PatientProblems extends Problems {
  override throwIfAny(): void {}

  all(): readonly Diagnostic[] {
    try {
      super.throwIfAny();
      return [];
    } catch (error) {
      return diagnosticsOf(error);
    }
  }
}

/** All that could be rendered and compiled of some SLS files for one target. */
export interface Survey {
  readonly high: PyDict;
  readonly chunks: readonly Chunk[];
  /** By SLS. One whose inputs are wrong has a file but no rendering. */
  readonly files: ReadonlyMap<string, ServedFile>;
  readonly renderings: ReadonlyMap<string, Rendering>;
  /** Those of compiling. Each rendering holds its own. */
  readonly errors: readonly Diagnostic[];
  readonly warnings: readonly Diagnostic[];
}

export async function survey(target: PreviewTarget, assignments: readonly Assignment[]): Promise<Survey> {
  const warnings: Diagnostic[] = [];
  const context: Context = {
    ...target.context,
    emit: (event) => event.type === 'warning' && warnings.push(event.diagnostic),
  };
  const problems = new PatientProblems(context);
  const renderings = new Map<string, Rendering>();
  const render: typeof renderData = async (given, file, options): Promise<Value> => {
    const rendering = await watchRender(target, given, (watched) => renderData(watched, file, options));
    renderings.set(options?.sls ?? '', rendering);
    return rendering.value ?? null;
  };
  const { high, files } = await gatherHigh(context, assignments, problems, render);
  const chunks = compileHigh(context, high, problems);
  return { high, chunks, files, renderings, errors: problems.all(), warnings };
}
