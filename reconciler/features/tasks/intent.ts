/** What a task's file asks for that its record has not taken in. Pure. */
import { isAtRest } from '../../../schema/task-status.ts';
import { markOfEntry, OWN_KEYS, type TaskFile } from '../../../schema/task.ts';
import { fingerprint } from '../../adapters/state/stamp.ts';
import { isHeadOf, submissionOf } from './phase.ts';
import { isOpen, statusOf, type TaskRecord } from './record.ts';

export type Wish = 'queued' | 'approved' | 'review' | 'dropped' | 'done' | 'todo' | 'reverted' | 'removed';

const marks = new WeakMap<TaskFile, string>();

/** Croft adds an entry with every change that it makes, so this tells each of its versions of a file from the others. */
export function markOf(file: TaskFile): string {
  const mark =
    marks.get(file) ?? fingerprint([OWN_KEYS.map((key) => file[key]), file.entries.map(markOfEntry)]).slice(0, 16);
  marks.set(file, mark);
  return mark;
}

export function sightOf(file: TaskFile): TaskRecord['seen'][number] {
  return { mark: markOf(file), status: file.status, text: fingerprint(file.text).slice(0, 16) };
}

/** As an editor saves that had the file open all along, or as a stash or an older commit brings back. */
export function isOlderCopy(file: TaskFile, { seen, mark }: TaskRecord): boolean {
  const own = markOf(file);
  return own !== mark && seen.some((state) => state.mark === own);
}

/** Only an edit that was made in the older copy counts, and none runs a finished task again. */
function wishInOlderCopy(file: TaskFile, record: TaskRecord): Wish | undefined {
  const { mark, status, text } = sightOf(file);
  if (!isOpen(record)) return undefined;
  if (status === 'queued' && !record.seen.some((state) => state.text === text)) return 'queued';
  const isEdited = !record.seen.some((state) => state.mark === mark && state.status === status);
  if (!isEdited || status === statusOf(record)) return undefined;
  return status === 'queued' || status === 'approved' || status === 'dropped' || status === 'done' ? status : undefined;
}

export function wishOf(file: TaskFile | undefined, record: TaskRecord | undefined): Wish | undefined {
  if (!file) return record && isOpen(record) ? 'removed' : undefined;
  const { status, readable } = file;
  if (!readable) return undefined;
  if (!record) return status === 'queued' ? status : undefined;
  const isOver = isAtRest(status);
  if (record.removed === 'live') return isOver ? undefined : 'queued';
  if (record.unwritten) return undefined;
  if (isOlderCopy(file, record)) return wishInOlderCopy(file, record);
  if (status === statusOf(record) || status === 'running' || status === 'failed') return undefined;
  if (status === 'review') return statusOf(record) === 'approved' ? status : undefined;
  if (status === 'reverted' || record.phase.kind === 'reverting') return status;
  return isOver && !isOpen(record) ? undefined : status;
}

/** With no wish in it, whether the file says something else than the record. */
export function isOutdated(file: TaskFile, record: TaskRecord): boolean {
  if (isOlderCopy(file, record) || record.removed !== undefined) return true;
  return file.status !== statusOf(record) && (isOpen(record) || !isAtRest(file.status));
}

/** Whether the file names the change that the record has now, or neither has one. */
export function namesHead({ head }: TaskFile, { phase }: TaskRecord): boolean {
  const submission = submissionOf(phase);
  return head === undefined ? submission.head === undefined : isHeadOf(submission, head);
}

/** A new task under the name of one whose file was removed. */
export function isSuccessor(file: TaskFile, { removed, seen }: TaskRecord): boolean {
  return (
    removed !== undefined &&
    file.readable &&
    file.entries.length === 0 &&
    !seen.some(({ text }) => text === sightOf(file).text)
  );
}
