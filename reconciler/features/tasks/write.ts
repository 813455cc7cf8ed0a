/** Changes a task's record, and brings its file into line. Every byte that is not Croft's stays. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { taskPath } from '../../../schema/addresses.ts';
import { CroftError, explainError, hintOf } from '../../../schema/error.ts';
import { type Finding, VERDICT_OF } from '../../../schema/evidence.ts';
import { slugOf } from '../../../schema/names.ts';
import { digestOfEntry, formatEntry, parseTask, type TaskFile } from '../../../schema/task.ts';
import { changeFile } from '../../adapters/tree/change-file.ts';
import { withEntries, withKeys } from '../../adapters/tree/markdown/task-file.ts';
import type { Croft } from '../../croft.ts';
import { wantSync } from '../backup/index.ts';
import { noteWrite } from '../commits/index.ts';
import { type News, notify } from '../runs/index.ts';
import { type Mask, openMask } from '../secrets/index.ts';
import { nextWait } from './backoff.ts';
import { digestOf, isOlderCopy, namesHead, versionOf } from './intent.ts';
import type { ObservedTask, RecordedTask } from './observed.ts';
import { type Phase, STATUS_OF, submissionOf } from './phase.ts';
import { keysOf, recordFile, type Run, statusOf, type TaskRecord, workerOf } from './record.ts';
import { withRound } from './rounds.ts';
import { titleOf } from './terms.ts';
import { type TaskEvent, transition } from './transition.ts';

const KEPT_STATES = 200;

function withVersion({ seen }: TaskRecord, file: TaskFile | undefined): TaskRecord['seen'] {
  const version = file?.readable ? versionOf(file) : undefined;
  if (!version || seen.some((each) => isDeepStrictEqual(each, version))) return seen;
  // The first is the file as the person wrote it, which is what comes back most often.
  return [...seen.slice(0, 1), ...seen.slice(1).slice(-KEPT_STATES), version];
}

/** Does nothing if the record has gone, as it does when its project is moved or deleted in the middle of a step. */
async function rewrite(croft: Croft, task: ObservedTask, change: (record: TaskRecord) => TaskRecord): Promise<void> {
  const file = recordFile(croft, task.project.key, task.name);
  if (existsSync(file.path)) await file.update((record) => record && change(record));
}

/** All of a record but its phase, which only an event changes. */
type Facts = Partial<Omit<TaskRecord, 'phase'>>;

/** For a change that the file does not show. */
export function updateRecordOnly(
  croft: Croft,
  task: ObservedTask,
  change: (record: TaskRecord) => Facts,
): Promise<void> {
  return rewrite(croft, task, (record) => ({ ...record, ...change(record) }));
}

/** An entry's line, the output or the words that it quotes, and its findings. */
export type Entry = [line: string, quoted?: string, findings?: Finding[]];

export interface Update extends Facts {
  event?: TaskEvent;
  worker?: Partial<Run>;
  /** It may depend on the phase that the event leads to. */
  say?: Entry | ((phase: Phase) => Entry | undefined);
  /** The status in the file is the person's last word. */
  keepsStatus?: boolean;
}

/** Says why what a person asked for has come to nothing, both in the file and wherever the task is shown. */
export const turnDown = (line: string, output?: string): Update => ({ turnedDown: line, say: [line, output] });

/** With these a person answers the work that was before them. */
const ENDS_ROUND: (TaskEvent['type'] | undefined)[] = ['messaged', 'approved', 'queued'];

function roundsAfter({ phase, start, rounds }: TaskRecord, event?: TaskEvent): TaskRecord['rounds'] {
  if (!ENDS_ROUND.includes(event?.type)) return rounds;
  if (phase.kind === 'done' || STATUS_OF[phase.kind] === 'reverted') return undefined;
  const { head, findings } = submissionOf(phase);
  return (head ?? findings) ? withRound(rounds, { start, head, remarks: [] }) : rounds;
}

/** Undefined where the event means nothing in the record's phase. */
export function recordAfter(
  record: TaskRecord,
  file: TaskFile | undefined,
  { event, worker, say, keepsStatus, ...facts }: Update,
  now: number,
): TaskRecord | undefined {
  const phase = event ? transition(record.phase, event) : record.phase;
  if (!phase) return undefined;
  const all = facts.runs ?? record.runs;
  const runs = all.map((run) => (run === workerOf({ ...record, runs: all }) ? { ...run, ...worker } : run));
  const next = { ...record, wait: undefined, rounds: roundsAfter(record, event), ...facts, phase, runs };
  const entry = typeof say === 'function' ? say(phase) : say;
  const shown = (each: TaskRecord): unknown => [statusOf(each), keysOf(each)];
  if (event && !entry && isDeepStrictEqual(shown(next), shown(record))) return next;
  const entries = entry ? [formatEntry(now, ...entry)] : [];
  const { from = file?.status, entries: earlier = [] } = record.unwritten ?? {};
  return {
    ...next,
    removed: undefined,
    seen: withVersion(record, file),
    entries: [...record.entries, ...entries],
    unwritten: { from: keepsStatus ? undefined : from, entries: [...earlier, ...entries] },
    ...facts,
    runs,
  };
}

function withMask({ say, ...update }: Update, mask: Mask): Update {
  const turnedDown = update.turnedDown === undefined ? {} : { turnedDown: mask(update.turnedDown) };
  return { ...update, ...turnedDown, say: (phase) => mask(typeof say === 'function' ? say(phase) : say) };
}

export function tell(croft: Croft, task: ObservedTask, event: News['event'], text: string): void {
  const { key } = task.project;
  notify(croft, {
    event,
    key,
    agent: task.id,
    page: taskPath(slugOf(key), task.name),
    text: `${titleOf(task)}: ${text}`,
  });
}

/** Applies an update to the record as it is now. A step of its own then writes the file. */
export async function updateTask(croft: Croft, task: ObservedTask, given: Update): Promise<void> {
  const update = given.say ? withMask(given, await openMask(croft, [task.project])) : given;
  let reached: Phase | undefined;
  await rewrite(croft, task, (record) => {
    const next = recordAfter(record, task.file, update, croft.now());
    if (next?.phase.kind !== record.phase.kind) reached = next?.phase;
    return next ?? record;
  });
  const isNews = task.intent === undefined && (reached?.kind === 'review' || reached?.kind === 'failed');
  const entry = typeof update.say === 'function' ? reached && update.say(reached) : update.say;
  if (!isNews || !entry) return;
  const [line, , findings = []] = entry;
  const [gravest] = findings.filter(({ code }) => VERDICT_OF[code] !== 'ready');
  tell(croft, task, reached?.kind === 'review' ? 'review' : 'failed', gravest ? `${line} ${gravest.message}` : line);
}

/** The last `count` of the record's entries, less those that the file has. Two entries of one second can be alike. */
function missingEntries(file: TaskFile, { entries }: TaskRecord, count: number): string[] {
  const unmatched = file.entries.map(digestOfEntry);
  return entries.filter((entry, at) => {
    const match = unmatched.indexOf(digestOfEntry(entry));
    if (match !== -1) unmatched.splice(match, 1);
    return match === -1 && at >= entries.length - count;
  });
}

export function renderFile(path: string, source: string, record: TaskRecord): string {
  const file = parseTask(path, source);
  const wanted = isOlderCopy(file, record) ? record.entries : (record.unwritten?.entries ?? []);
  // A person who has set another status meanwhile is heard next. But an approval must not pass to a head that is new.
  const isOvertaken = file.status === 'approved' && !namesHead(file, record);
  const status = file.status === record.unwritten?.from || isOvertaken ? { status: statusOf(record) } : {};
  const keys = { ...status, ...keysOf(record) };
  return withEntries(withKeys(path, source, keys), missingEntries(file, record, wanted.length));
}

/** Rewrites a task's file, which must be there. */
export async function changeTaskFile(
  croft: Croft,
  path: string,
  message: string,
  change: (source: string) => string,
): Promise<string> {
  const done = await changeFile(croft.stateDir, join(croft.root, path), (source) => {
    if (source === undefined) throw new CroftError('not_found', `${path} has gone`);
    return change(source);
  });
  await noteWrite(croft, { ...done, message, batched: true, isWhole: true });
  await wantSync(croft);
  return done.after;
}

export async function writeFileOf(croft: Croft, task: RecordedTask): Promise<void> {
  const { project, name, record, file: { path } = { path: '' } } = task;
  const status = statusOf(record);
  const message = `Mark ${slugOf(project.key)}/${name} as ${status}`;
  const written = parseTask(
    path,
    await changeTaskFile(croft, path, message, (source) => renderFile(path, source, record)),
  );
  const seen = withVersion(record, { ...written, status, text: task.file?.text ?? '' });
  await updateRecordOnly(croft, task, () => ({ unwritten: undefined, mark: digestOf(written), seen }));
}

/** Has the task's next step wait, a little longer each time. */
export function waitAndRetry(croft: Croft, task: ObservedTask, reason: string, needsPerson?: boolean): Promise<void> {
  return updateRecordOnly(croft, task, ({ wait }) => ({ wait: { ...nextWait(croft, reason, wait), needsPerson } }));
}

/** The same after an error. Its hint says what a person can do about it, and they are told once. */
export async function waitAfter(croft: Croft, tasks: RecordedTask[], error: unknown): Promise<void> {
  const reason = explainError(error);
  const [first] = tasks;
  const needsPerson = ({ record }: RecordedTask): boolean =>
    (['approved', 'reverted'].includes(statusOf(record)) ||
      (record.phase.kind === 'review' && first?.project.tasks.draft === true)) &&
    hintOf(error) !== undefined;
  for (const task of tasks) await waitAndRetry(croft, task, reason, needsPerson(task));
  if (first && needsPerson(first) && !first.record.wait?.needsPerson) tell(croft, first, 'waiting', reason);
}
