/** A task's part in `croft move`. Its claim decides: until that has changed hands, neither machine does anything with it. */
import { randomUUID } from 'node:crypto';
import { CroftError } from '../../../schema/error.ts';
import { isSameMachine } from '../../../schema/machine-status.ts';
import { slugOf } from '../../../schema/names.ts';
import type { Project } from '../../../schema/project.ts';
import { isAtRest } from '../../../schema/task-status.ts';
import { fetchBranch, hasCommit } from '../../adapters/git/branches.ts';
import { readConfig } from '../../adapters/git/config.ts';
import { pushRemote } from '../../adapters/git/remote.ts';
import { poll } from '../../adapters/state/process.ts';
import { withKeys } from '../../adapters/tree/markdown/task-file.ts';
import type { Croft } from '../../croft.ts';
import { fetchClaims, swapClaim } from '../claims/index.ts';
import type { Engine } from '../engines/index.ts';
import { anchorFolder } from '../moves/index.ts';
import { findRepo, isIsolated } from '../worktrees/index.ts';
import { termsOfClaim } from './claim.ts';
import { readTaskFromDisk, isRecorded, observeBacklog, observeTask } from './observe.ts';
import type { ObservedTask, RecordedTask } from './observed.ts';
import { PROMPTS } from './prompts.ts';
import { isOpen, listRecorded, recordFile, statusOf, type TaskRecord, workerOf } from './record.ts';
import { commitBeforeRemoval } from './steps/save.ts';
import { recordFrom } from './steps/start.ts';
import type { StepContext } from './steps/step.ts';
import { assignmentOf, storedEngineOf } from './terms.ts';
import { transition } from './transition.ts';
import { updateTask, updateRecordOnly, changeTaskFile } from './write.ts';

const LET_GO_MS = 60_000;

/** The tasks that are under way here, and that follow their project. */
export function listMovable(croft: Croft, project: Project): string[] {
  return listRecorded(croft, project.key).filter((name) => {
    const { record, file } = readTaskFromDisk(croft, project, name);
    return (
      record &&
      isOpen(record) &&
      isSameMachine(record.machine, croft.machine) &&
      isSameMachine(file?.host ?? 'any', 'any')
    );
  });
}

/** The unfinished tasks that `machine` has, and that follow their project. */
export async function listHeldBy(croft: Croft, engine: Engine, project: Project, machine: string): Promise<string[]> {
  const isHeld = ({ file, claim }: ObservedTask): boolean =>
    isSameMachine(claim?.machine ?? file?.machine, machine) &&
    isSameMachine(file?.host ?? 'any', 'any') &&
    !isAtRest(file?.status ?? 'todo');
  const { tasks = [] } = (await observeBacklog(croft, engine, project)) ?? {};
  return tasks.filter(isHeld).map(({ name }) => name);
}

/** A task that comes back may find the reconciler still clearing away its last stay. */
export async function awaitLetGo(croft: Croft, engine: Engine, project: Project, name: string): Promise<void> {
  croft.nudge(project.key);
  if (!(await poll(async () => (await observeTask(croft, engine, project, name)).claimState !== 'lost', LET_GO_MS)))
    throw new CroftError(
      'conflict',
      `${croft.machine} has not yet cleared away its earlier work on ${name}`,
      'See "croft status" there.',
    );
}

/** From here on nothing starts for it. Says whether this machine has it. */
export async function holdForMove(
  croft: Croft,
  engine: Engine,
  project: Project,
  name: string,
  to: string,
): Promise<boolean> {
  const task = await observeTask(croft, engine, project, name);
  if (!task.record || !isOpen(task.record) || task.claimState === 'lost') return false;
  await updateRecordOnly(croft, task, (record) => {
    if (statusOf(record) !== 'approved') return { moving: to, claim: task.claim?.serial };
    throw new CroftError('conflict', `${name} is being landed`, 'Wait for that, or set it back to review.');
  });
  return true;
}

/** Once its agent has stopped. Puts all of its work on its branch. */
export async function packTask(croft: Croft, engine: Engine, project: Project, name: string): Promise<TaskRecord> {
  const task = await observeTask(croft, engine, project, name);
  if (!isRecorded(task)) throw new CroftError('conflict', `${name} has ended meanwhile`);
  const assignment = assignmentOf(task);
  if (isIsolated(assignment)) await commitBeforeRemoval(croft, task, assignment);
  return task.record;
}

/** For a task whose machine is gone: what its file, the pushed branch and the backed-up chat have of it. */
export async function salvageTask(
  croft: Croft,
  engine: Engine,
  project: Project,
  name: string,
): Promise<TaskRecord | undefined> {
  await awaitLetGo(croft, engine, project, name);
  const task = await observeTask(croft, engine, project, name);
  const { file } = task;
  if (!file?.machine || isAtRest(file.status)) return undefined;
  const record = await recordFrom(engine, file.machine, task, { ...file, status: 'running' });
  const repo = await findRepo(croft, project);
  const remote = repo && pushRemote(await readConfig(repo));
  if (repo && remote !== undefined && record.branch !== undefined) await fetchBranch(repo, remote, record.branch);
  const chat = workerOf(record)?.chat ?? randomUUID();
  const isInReview = file.status !== 'running' && repo && file.head !== undefined && (await hasCommit(repo, file.head));
  const hasTurn = (await engine.lastTurn(project, chat))?.end === 'reply';
  const prompt = isInReview && hasTurn ? undefined : PROMPTS.seized(file.prompt);
  const phase = transition(record.phase, { type: 'queued', prompt }) ?? record.phase;
  const pushed = isInReview && file.pr === undefined ? file.head : undefined;
  return {
    ...record,
    phase,
    runs: [{ role: 'worker', chat, engine: storedEngineOf(task) }],
    pushed,
    claim: task.claim?.serial,
  };
}

/** Once its branch and its chat are here. The reconciler takes it up when it sees the claim. */
export async function receiveTask(
  croft: Croft,
  engine: Engine,
  project: Project,
  name: string,
  record?: TaskRecord,
): Promise<void> {
  const { key } = project;
  const { file, claim } = await observeTask(croft, engine, project, name);
  if (!file?.readable)
    throw new CroftError('not_found', `${croft.machine} has no file of the task ${name}`, 'Commit it first.');
  anchorFolder(project);
  if (record)
    await recordFile(croft, key, name).write({
      ...record,
      claim: claim?.serial,
      moving: croft.machine,
      wait: undefined,
    });
  const terms = termsOfClaim(croft.machine, file, (record && workerOf(record)?.chat) ?? randomUUID());
  const isSame = record === undefined || claim?.machine === null || claim?.serial === record.claim;
  if (!isSame || !(await swapClaim(croft, key, name, claim?.serial, terms))) {
    if (record) recordFile(croft, key, name).remove();
    throw new CroftError('conflict', `${name} has changed hands meanwhile`, '"croft tasks" says where it is.');
  }
  croft.nudge(key);
}

/** After a move that has failed. Claiming it anew makes sure that the other machine cannot still take it. */
export async function keepTask(croft: Croft, engine: Engine, project: Project, name: string): Promise<void> {
  await fetchClaims(croft, project.key);
  const { record, file, claim, claimState } = await observeTask(croft, engine, project, name);
  if (record?.moving === undefined || !file || claimState === 'lost') return;
  await swapClaim(
    croft,
    project.key,
    name,
    claim?.serial,
    termsOfClaim(croft.machine, file, workerOf(record)?.chat ?? ''),
  );
  croft.nudge(project.key);
}

export async function setTaskHost(croft: Croft, project: Project, name: string, host: string): Promise<void> {
  const { file } = readTaskFromDisk(croft, project, name);
  if (!file?.readable) throw new CroftError('conflict', `${name} has no file that can be read`);
  const message = `Move ${slugOf(project.key)}/${name} to ${host}`;
  await changeTaskFile(croft, file.path, message, (source) => withKeys(file.path, source, { host }));
}

export async function arrive({ croft, engine }: StepContext, task: RecordedTask): Promise<void> {
  const { project, record, file, claim } = task;
  const { machine: from, phase } = record;
  const worker = workerOf(record);
  const turn = worker && (await engine.lastTurn(project, worker.chat));
  const isMidTurn = phase.kind === 'working' && (turn?.end !== 'reply' || turn.id === worker?.turn);
  const prompt = turn ? PROMPTS.moved() : PROMPTS.task(file?.prompt ?? '');
  await updateTask(croft, task, {
    event: isMidTurn || phase.kind === 'reviewing' ? { type: 'moved', prompt } : undefined,
    worker: isMidTurn || phase.kind === 'preparing' ? { turn: turn?.id } : undefined,
    moving: undefined,
    claim: claim?.serial,
    machine: croft.machine,
    keepsStatus: task.intent !== undefined,
    say: [from === croft.machine ? `It stays on ${from}.` : `Moved from ${from} to ${croft.machine}.`],
  });
}
