/** The phase `checking` of a plan: its tasks become files, and it is put before a person. */
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { type Finding, verdictOf } from '../../../../schema/evidence.ts';
import { slugOf } from '../../../../schema/names.ts';
import { IN_REVIEW } from '../../../../schema/task.ts';
import { namesOf, plural } from '../../../../schema/words.ts';
import { readText } from '../../../adapters/state/disk.ts';
import { withLock } from '../../../adapters/state/lock.ts';
import { fingerprint } from '../../../adapters/state/stamp.ts';
import { changeFile } from '../../../adapters/tree/change-file.ts';
import { fileIn, TASKS_DIR } from '../../../adapters/tree/layout.ts';
import type { Croft } from '../../../croft.ts';
import { noteWrite } from '../../commits/index.ts';
import { mask } from '../../secrets/index.ts';
import { findTaskFile, MAX_TASKS, requireTaskFolder } from '../files.ts';
import type { RecordedTask } from '../observed.ts';
import { listRecorded, workerOf } from '../record.ts';
import { noteFailedAttempt } from '../steps/check.ts';
import type { StepContext } from '../steps/step.ts';
import { usageOf } from '../steps/submit.ts';
import { updateTask, updateRecordOnly } from '../write.ts';
import { listChildren } from './children.ts';
import { draftPlan } from './draft.ts';

/** Gives the tasks whose files stay as they are, because a person has changed them. No source takes a task out. */
async function writeFiles(croft: Croft, task: RecordedTask, sources: Map<string, string>): Promise<string[]> {
  const { key } = task.project;
  const { plan: written = {} } = task.record;
  const message = `Plan ${slugOf(key)}/${task.name}`;
  const kept: string[] = [];
  for (const name of new Set([...sources.keys(), ...Object.keys(written)])) {
    const after = sources.get(name);
    const last = Object.hasOwn(written, name) ? written[name] : undefined;
    if (last === fingerprint(after)) continue;
    const file = join(croft.root, fileIn(key, `${TASKS_DIR}/${name}.md`));
    const before = readText(file);
    if (before !== undefined && before !== after && fingerprint(before) !== last) kept.push(name);
    else {
      await (after === undefined ? rm(file, { force: true }) : changeFile(croft.stateDir, file, () => after));
      await noteWrite(croft, { file, before, after, message, batched: true, isWhole: true });
    }
  }
  await updateRecordOnly(croft, task, () => ({
    plan: Object.fromEntries([...sources].map(([name, source]) => [name, fingerprint(source)])),
  }));
  return kept;
}

async function writeProposals(
  { croft, engine }: StepContext,
  task: RecordedTask,
): Promise<string[] | { fault: string }> {
  const { project, name, file, record } = task;
  const proposals = await mask(croft, project, await engine.proposals(project, workerOf(record)?.chat ?? ''));
  return withLock(join(croft.stateDir, 'locks', 'tasks'), async (): Promise<string[] | { fault: string }> => {
    const { paths } = requireTaskFolder(project);
    const own = new Set([...Object.keys(record.plan ?? {}), ...listChildren(croft, task).map((child) => child.name)]);
    const others = new Set([...paths.keys(), ...listRecorded(croft, project.key)]);
    const isTaken = (other: string): boolean =>
      !own.has(other) && (others.has(other) || findTaskFile(croft, project, other) !== undefined);
    const sources = file ? draftPlan(proposals, { name, file, isTaken }) : new Map<string, string>();
    if ('fault' in sources) return sources;
    if (paths.size + sources.size > MAX_TASKS) return { fault: `the project would have over ${MAX_TASKS} tasks` };
    return writeFiles(croft, task, sources);
  });
}

/** A finished plan has no verdict, so that `croft land --ready` approves none unseen. */
export async function writePlan(context: StepContext, task: RecordedTask): Promise<void> {
  const { croft } = context;
  const kept = await writeProposals(context, task);
  const { summary, unfinished } = workerOf(task.record) ?? {};
  if ('fault' in kept && unfinished === undefined) return noteFailedAttempt(croft, task, kept.fault, {});
  const children = listChildren(croft, task);
  const message = unfinished ?? (children.length === 0 ? 'It has proposed no task.' : undefined);
  const findings: Finding[] | undefined = message === undefined ? undefined : [{ code: 'unfinished', message }];
  const facts = [
    `${IN_REVIEW} ${findings ? verdictOf(findings) : `a plan of ${plural(children.length, 'task')}`}.`,
    Array.isArray(kept) && kept.length > 0 && `Croft has not overwritten your changes to ${namesOf(kept)}.`,
  ];
  await updateTask(croft, task, {
    event: { type: 'submitted', submission: { findings } },
    usd: (await usageOf(croft, task)).usd ?? undefined,
    say: [facts.filter(Boolean).join(' '), summary, findings],
  });
}
