import { diagnosticsOf, type Diagnostic } from '../../base/diagnostics/diagnostic.ts';
import type { PyDict } from '../../base/python/dict.ts';
import type { Value } from '../../base/python/value.ts';
import { compileHigh, type Chunk } from '../../engine/compile/compile.ts';
import { gatherHigh } from '../../engine/compile/high.ts';
import { Problems } from '../../engine/compile/problems.ts';
import type { Context } from '../../engine/context/context.ts';
import type { ServedFile } from '../../engine/fileserver/file-server.ts';
import { renderData } from '../../engine/sls/render.ts';
import type { Assignment } from '../../engine/top/assignment.ts';
import type { PreviewTarget } from './preview.ts';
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
