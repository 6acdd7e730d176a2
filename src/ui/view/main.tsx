import { render } from 'ink';
import { App, type ViewProps } from './app.tsx';
import { Screen } from './screen.ts';

const FRAME_MS = 125;

/** Takes over the terminal, and returns the function that gives it back. A view that fails gives it back by itself. */
export function showView(props: ViewProps, onFailure: (error: unknown) => void): () => void {
  const screen = new Screen();
  // A terminal that has been closed fails every read and every change of mode, and the run must still clean up.
  process.stdin.on('error', () => undefined);
  const ink = render(null, {
    stdout: screen as unknown as NodeJS.WriteStream,
    exitOnCtrlC: false,
    patchConsole: false,
  });
  let isOpen = true;
  function close(): void {
    if (!isOpen) return;
    isOpen = false;
    clearInterval(timer);
    process.stdout.off('resize', redraw);
    process.off('uncaughtException', onUncaught);
    try {
      ink.unmount();
    } catch {
      // It draws a last frame, which nobody sees.
    }
    screen.leave();
  }
  function fail(error: unknown): void {
    close();
    onFailure(error);
  }
  /** The view is drawn from timers, Ink's own among them. */
  function onUncaught(error: Error): void {
    if (/\/(ink|view)\.mjs:/.test(error.stack ?? '')) return fail(error);
    close();
    process.nextTick(() => {
      throw error;
    });
  }
  const draw = (): void => ink.rerender(<App {...props} />);
  function redraw(): void {
    ink.clear();
    screen.wipe();
    draw();
  }
  const timer = setInterval(draw, FRAME_MS);
  process.stdout.on('resize', redraw);
  process.on('uncaughtException', onUncaught);
  ink.waitUntilExit().catch(fail);
  try {
    draw();
  } catch (error) {
    fail(error);
  }
  return close;
}
