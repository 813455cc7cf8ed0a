import { createInterface } from 'node:readline';

/**
 * A line typed at the terminal, or undefined after Ctrl-C or Ctrl-D. Consent is asked for this way and not in a menu,
 * where the letters of "no, leave it" would move the cursor onto Allow.
 */
export function askLine(prompt: string): Promise<string | undefined> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise((resolve) => {
    terminal.once('close', () => resolve(undefined));
    terminal.question(`${prompt} `, (line) => {
      resolve(line.trim());
      terminal.close();
    });
  });
}

export type Ask = typeof askLine;

/** For several questions. At a terminal each lets go of it, for a pager. From a pipe, lines that come early are kept. */
export async function askLines(use: (ask: Ask) => Promise<void>): Promise<void> {
  if (process.stdin.isTTY) return use(askLine);
  const piped = createInterface({ input: process.stdin });
  const lines = piped[Symbol.asyncIterator]();
  await use(async (prompt) => {
    process.stderr.write(`${prompt}\n`);
    return ((await lines.next()).value as string | undefined)?.trim();
  }).finally(() => piped.close());
}
