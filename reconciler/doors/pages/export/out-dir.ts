/** The folder that an export goes to. Only an earlier export is ever replaced. */
import { appendFileSync, existsSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CroftError } from '../../../../schema/error.ts';
import { listNames, readText } from '../../../adapters/state/disk.ts';
import { PROJECT_FILE, SETTINGS_FILE } from '../../../adapters/tree/layout.ts';

const MARK = 'croft-export.txt';
const STAGE = '.croft-building';
/** Anything else there, such as .git or CNAME, is the person's. */
const WRITTEN = ['index.html', 'assets', 'p', 'root', 'search', 'tasks'];
const MARK_TEXT = `Made by "croft build", which replaces ${WRITTEN.join(', ')} each time it runs.\n`;

export function isExport(dir: string): boolean {
  return existsSync(join(dir, MARK));
}

function checkOut(out: string): void {
  const refuse = (cause: string): never => {
    throw new CroftError(
      'exists',
      `${out} ${cause}`,
      'Give --out a new or empty folder, or one that holds an earlier export.',
    );
  };
  if (statSync(out, { throwIfNoEntry: false })?.isDirectory() === false) refuse('is not a folder');
  const names = listNames(out);
  if (names.includes(PROJECT_FILE) || names.includes(SETTINGS_FILE)) refuse('is a workspace');
  if (readText(join(out, MARK)) === MARK_TEXT) return;
  const taken = WRITTEN.find((name) => names.includes(name));
  if (taken !== undefined) refuse(`already has ${taken}, which Croft did not write`);
}

/** Fills a folder aside and then swaps it in: a failure leaves the old export, and a success leaves none of it. */
export async function replaceExport<Result>(out: string, fill: (dir: string) => Promise<Result>): Promise<Result> {
  checkOut(out);
  const stage = join(out, STAGE);
  rmSync(stage, { recursive: true, force: true });
  mkdirSync(stage, { recursive: true });
  writeFileSync(join(out, MARK), MARK_TEXT);
  try {
    const result = await fill(stage);
    for (const name of WRITTEN) {
      rmSync(join(out, name), { recursive: true, force: true });
      if (existsSync(join(stage, name))) renameSync(join(stage, name), join(out, name));
    }
    // GitHub Pages would run Jekyll, which drops names that start with an underscore.
    appendFileSync(join(out, '.nojekyll'), '');
    return result;
  } finally {
    rmSync(stage, { recursive: true, force: true });
  }
}
