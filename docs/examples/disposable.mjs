// Counts the words of a text in a disposable that an SLS has set up: node disposable.mjs SLS TEXT
import { withDisposable } from 'qctl';

const [sls, text] = process.argv.slice(2);

const words = await withDisposable({ sls }, async (qube) => {
  const { status, stdout } = await qube.run(['wc', '--words'], { input: text });
  if (status !== 0) throw new Error(`wc exited with ${status}`);
  // Take only what is expected from a qube: here, a number.
  return Number.parseInt(stdout.toString(), 10);
});

console.log(`${words} words`);
