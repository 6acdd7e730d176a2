import { onAbort } from '../../base/async/aborts.ts';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { UntrustedError } from '../../base/untrusted.ts';
import type { Emit, TargetEvent } from '../../engine/context/events.ts';
import type { FileServer } from '../../engine/fileserver/file-server.ts';
import type { FileMark } from '../../minion/file-marks.ts';
import type { CallResult } from '../../minion/run-call.ts';
import { encodeFrame, FrameReader } from '../frames.ts';
import { encodeJob, type CoordinatorMessage, type Job } from '../job.ts';
import {
  COORDINATOR_HEARTBEAT_MS,
  MAX_EVENT_BYTES,
  MAX_MESSAGE_BYTES,
  MAX_LOG_EVENTS,
  MAX_STDIN_FRAME_BYTES,
} from '../limits.ts';
import type { Program } from './program.ts';
import { Relay } from './relay.ts';
import { FileService } from './serve-files.ts';
import { parseWorkerMessage } from './worker-messages.ts';
import type { Worker } from './worker-process.ts';

export interface JobResult extends CallResult {
  /** What Qubes would silently undo. */
  readonly notes?: readonly string[];
  readonly files?: readonly FileMark[];
}

export interface Session {
  readonly job: Job;
  readonly worker: Worker;
  /** A `qubes.VMShell` call to the target, which has been sent the agent. */
  readonly target: Program;
  readonly files: FileServer;
  readonly emit: Emit;
  readonly stop: AbortSignal;
}

/** Events are printed, logged and kept for the summary, so one worker gets only so many. */
function rationed(emit: Emit): (event: TargetEvent, size: number) => void {
  let [bytes, logEvents] = [0, 0];
  return (event, size) => {
    const isLogEvent = event.type === 'warning' || event.type === 'log';
    if (event.type !== 'output') bytes += size;
    if (bytes > MAX_EVENT_BYTES) throw new UntrustedError(`its events come to more than ${MAX_EVENT_BYTES} bytes`);
    if (!isLogEvent || ++logEvents <= MAX_LOG_EVENTS) emit(event);
    else if (logEvents === MAX_LOG_EVENTS + 1) {
      emit({
        type: 'warning',
        diagnostic: { message: `only the first ${MAX_LOG_EVENTS} warnings and log lines are kept` },
      });
    }
  };
}

/** Takes one frame at a time, so a worker that asks and does not read stalls only itself. */
async function listen({ worker, target, emit }: Session, files: FileService): Promise<JobResult> {
  const relay = new Relay(target, worker.program.stdin);
  const pass = rationed(emit);
  const reader = new FrameReader({ header: MAX_MESSAGE_BYTES, body: MAX_STDIN_FRAME_BYTES });
  for await (const chunk of worker.program.stdout as AsyncIterable<Buffer>) {
    for (const { untrustedHeader, body } of reader.read(chunk)) {
      const message = parseWorkerMessage(untrustedHeader);
      if (message.type === 'stdin') relay.toTarget(body);
      else if (message.type === 'event') pass(message.event, untrustedHeader.length);
      else if (message.type === 'file') await files.answer(message.request, message.forTops);
      else if (message.type === 'end-stdin') target.stdin.end();
      else return message;
    }
  }
  if (reader.inMidFrame) throw new UntrustedError('the last frame is cut short');
  throw await worker.failure();
}

/** Gives a worker its job and serves it until it has a result. The caller ends both programs. */
export async function runSession(session: Session): Promise<JobResult> {
  const { stdin } = session.worker.program;
  const tell = (message: CoordinatorMessage): void => void stdin.write(encodeFrame(message));
  const files = new FileService(session.files, stdin);
  tell({ type: 'job', job: encodeJob(session.job) });
  const unlisten = onAbort(session.stop, () => tell({ type: 'stop' }));
  const heartbeat = setInterval(() => stdin.writableNeedDrain || tell({ type: 'heartbeat' }), COORDINATOR_HEARTBEAT_MS);
  try {
    return await listen(session, files);
  } catch (error) {
    throw error instanceof UntrustedError ? new QctlError(`the worker broke the protocol: ${error.message}`) : error;
  } finally {
    unlisten();
    clearInterval(heartbeat);
    await files.closeAll();
  }
}
