/** A last look, before a child lands, at whether the base still has the work of its parents. */
import { CroftError } from '../../../../schema/error.ts';
import { type Base, findByMessageLine } from '../../../adapters/git/branches.ts';
import { isAncestor } from '../../../adapters/git/refs.ts';
import type { Croft } from '../../../croft.ts';
import { baseOf, type Isolated, requireRepo } from '../../worktrees/index.ts';
import { readTaskFromDisk } from '../observe.ts';
import type { ObservedTask, RecordedTask } from '../observed.ts';
import { trailerOf, trailerPattern } from '../terms.ts';
import { readHistory } from './history.ts';

/** Why the base lacks the work of a task that is done. It tells of a revert on another machine before the task's file does. */
async function whyMissing(croft: Croft, parent: ObservedTask, { name: base, tip }: Base): Promise<string | undefined> {
  const { project, name, record } = parent;
  if (!record)
    return (await readHistory(croft, project, base))?.byTrailer.get(trailerOf(parent))?.revertedBy && 'was reverted';
  const { landed } = record.phase.kind === 'done' ? record.phase : {};
  if (landed?.commit === undefined || landed.base !== base) return undefined;
  const repo = requireRepo(croft, project);
  const isThere =
    (await isAncestor(repo, landed.commit, tip).catch(() => false)) ||
    (await findByMessageLine(repo, tip, trailerPattern(name)));
  return isThere ? undefined : `has been taken off ${base}`;
}

export async function requireParentsStand(
  croft: Croft,
  { project, after }: RecordedTask,
  assignment: Isolated,
): Promise<void> {
  const done = after.filter(({ file }) => file?.status === 'done');
  if (done.length === 0) return;
  const base = await baseOf(croft, assignment, { fetch: true });
  for (const { name } of done) {
    const why = await whyMissing(croft, readTaskFromDisk(croft, project, name), base);
    if (why)
      throw new CroftError(
        'conflict',
        `it lands after ${name}, which ${why}`,
        'Land that again, or take it out of "after".',
      );
  }
}
