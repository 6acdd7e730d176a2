import { render } from 'ink';
import { App, type ViewProps } from './app.tsx';
import { Screen } from './screen.ts';

const FRAME_MS = 125;

/** Takes over the terminal, and returns the function that gives it back. */
export function showView(props: ViewProps): () => void {
  const screen = new Screen();
  // A terminal that has been closed fails every read and every change of mode, and the run must still clean up.
  process.stdin.on('error', () => undefined);
  const ink = render(<App {...props} />, {
    stdout: screen as unknown as NodeJS.WriteStream,
    exitOnCtrlC: false,
    patchConsole: false,
  });
  const draw = (): void => ink.rerender(<App {...props} />);
  const redraw = (): void => {
    ink.clear();
    screen.wipe();
    draw();
  };
  const timer = setInterval(draw, FRAME_MS);
  process.stdout.on('resize', redraw);
  return () => {
    clearInterval(timer);
    process.stdout.off('resize', redraw);
    ink.unmount();
    screen.leave();
  };
}
