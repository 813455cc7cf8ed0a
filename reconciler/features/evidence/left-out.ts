/** Work that the commit does not hold. */
import type { Finding } from '../../../schema/evidence.ts';
import { isSubmodule, objectOf } from '../../adapters/git/change.ts';
import type { Repo } from '../../adapters/git/run.ts';
import { isPublished } from '../../adapters/git/submodules.ts';
import { isAmong } from '../worktrees/index.ts';
import { type ChangedFile, matcherOf } from './files.ts';

/** What building and testing leave behind, and nobody would miss. */
const isBuilt = matcherOf(
  [
    'dist/ build/ target/ .next/ .nuxt/ .astro/ .turbo/ .cache/ .gradle/ *.egg-info/ *.tsbuildinfo .eslintcache',
    'coverage/ htmlcov/ .nyc_output/ .tap/ .tox/ .hypothesis/ .coverage *.o *.pyc *.class *.log .DS_Store',
  ].flatMap((line) => line.split(' ')),
);

/** `made` is what the check's own checkout holds of ignored files, which running the check makes again. */
export function findIgnoredWork(written: string[], made: string[]): Finding[] {
  return written
    .filter((file) => !isBuilt(file) && !isAmong(made, file))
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
