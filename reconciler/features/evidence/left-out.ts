/** Work that the commit does not hold. */
import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Finding } from '../../../schema/evidence.ts';
import { isSubmodule, objectOf } from '../../adapters/git/change.ts';
import type { Repo } from '../../adapters/git/run.ts';
import { isPublished } from '../../adapters/git/submodules.ts';
import { isAmong } from '../worktrees/index.ts';
import { type ChangedFile, matcherOf } from './files.ts';

const MAX_PROGRAM_BYTES = 100_000_000;

/** What building and testing leave behind, and nobody would miss. */
const isBuilt = matcherOf(
  [
    'dist/ build/ target/ .next/ .nuxt/ .astro/ .turbo/ .cache/ .gradle/ *.egg-info/ *.tsbuildinfo .eslintcache',
    'coverage/ htmlcov/ .nyc_output/ .tap/ .tox/ .hypothesis/ .coverage *.log .DS_Store',
    '*.o *.d *.a *.so *.so.* *.dylib *.dSYM/ *.exe *.pyc *.class',
  ].flatMap((line) => line.split(' ')),
);

/** A compiled program, which has no name to know it by. */
function isProgram(file: string): boolean {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  return (
    stats?.isFile() === true &&
    (stats.mode & 0o100) !== 0 &&
    stats.size < MAX_PROGRAM_BYTES &&
    readFileSync(file).includes(0)
  );
}

/** `made` is what the check's own checkout holds of ignored files, which running the check makes again. */
export function findIgnoredWork({ root }: Repo, written: string[], made: string[]): Finding[] {
  return written
    .filter((file) => !isBuilt(file) && !isAmong(made, file) && !isProgram(join(root, file)))
    .map((file) => ({ code: 'left-out', message: 'Git ignores this file, so it would not land.', file }));
}

export async function findUnpushed(worktree: Repo, files: ChangedFile[]): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const { path: file, after } of files) {
    if (!isSubmodule(after?.entry)) continue;
    const commit = objectOf(after.entry);
    if (await isPublished(worktree, file, commit).catch(() => false)) continue;
    const message = `The submodule's commit ${commit.slice(0, 7)} was found on no remote, so it must be pushed first.`;
    findings.push({ code: 'left-out', message, file });
  }
  return findings;
}
