/** All the findings that a change in a repository gives. */
import type { Finding } from '../../../schema/evidence.ts';
import { applyChange, type Change } from '../../adapters/git/change.ts';
import type { Repo } from '../../adapters/git/run.ts';
import type { Croft } from '../../croft.ts';
import { type CheckLog, type Verified, verify } from '../checks/index.ts';
import { openMask } from '../secrets/index.ts';
import { baseOf, type Isolated, requireRepo, worktreeRepoOf } from '../worktrees/index.ts';
import { findingOf, findSilencers } from './check/changed.ts';
import { findProtected, findSecrets, findStrays } from './contents.ts';
import { readChangedFiles } from './files.ts';
import { findIgnoredWork, findUnpushed } from './left-out.ts';
import { sortFiles } from './sort.ts';
import { findWeakened } from './tests/weakened.ts';
import { type Bench, runTrials } from './trials.ts';

export interface CheckedWork {
  /** The worktree that the work comes from. */
  source: Isolated;
  change: Change;
  /** It starts from work that the base lacks, so only a rehearsal can tell whether it conflicts. */
  isStacked?: boolean;
  check?: string;
  /** What came of the check on the change's head. */
  verified: Verified;
  /** The ignored files that were written in the worktree. */
  leftOut: string[];
  log?: CheckLog;
  signal: AbortSignal;
}

async function findConflicts(croft: Croft, repo: Repo, { source, change, isStacked }: CheckedWork): Promise<Finding[]> {
  if (isStacked) return [];
  const { name, tip } = await baseOf(croft, source);
  const { conflicts } = await applyChange(repo, change, tip);
  return conflicts.map((file) => ({ code: 'conflict', message: `It conflicts with ${name} here.`, file }));
}

function benchOf(croft: Croft, repo: Repo, { source, change, check, log, signal }: CheckedWork): Bench {
  return {
    repo,
    change,
    async run(head, title) {
      log?.section(title);
      const trial = { source, pool: 'check', change: { ...change, head }, check, log, signal } as const;
      return (await verify(croft, trial)).result;
    },
  };
}

export async function gatherFindings(croft: Croft, subject: CheckedWork): Promise<Finding[]> {
  const { source, change, check, verified, leftOut } = subject;
  const { project } = source;
  const repo = requireRepo(croft, project);
  const files = await readChangedFiles(repo, change);
  const ignored = findIgnoredWork(worktreeRepoOf(croft, source), leftOut, verified.ignored ?? []);
  if (files.length === 0) return [{ code: 'no-change', message: 'No tracked file has changed.' }, ...ignored];

  const sorted = await sortFiles(repo, project, change.start, check, files);
  const bench = benchOf(croft, repo, subject);
  const hasPassed = check !== undefined && verified.result?.failure === undefined;
  return [
    ...findWeakened([...sorted.tests, ...sorted.inlineTests]),
    ...sorted.checkFiles.flatMap(findingOf),
    ...findSilencers(sorted.others, sorted.reach),
    ...(hasPassed ? await runTrials(bench, sorted) : []),
    ...findProtected(files, project.tasks.protect),
    ...findSecrets(files, await openMask(croft, [project])),
    ...findStrays(files),
    ...ignored,
    ...(await findUnpushed(worktreeRepoOf(croft, source), files)),
    ...(await findConflicts(croft, repo, subject)),
  ];
}
