/** A task's intent: the status that a person has set in its file, and that Croft has not acted on yet. Pure. */
import { isAtRest } from '../../../schema/task-status.ts';
import { digestOfEntry, OWN_KEYS, type TaskFile } from '../../../schema/task.ts';
import { oncePerObject } from '../../adapters/state/cache.ts';
import { fingerprint } from '../../adapters/state/stamp.ts';
import { isHeadOf, submissionOf } from './phase.ts';
import { isOpen, statusOf, type TaskRecord } from './record.ts';

export type Intent = 'queued' | 'approved' | 'review' | 'dropped' | 'done' | 'todo' | 'reverted' | 'removed';

/** Croft adds an entry with every change that it makes, so this tells each of its versions of a file from the others. */
export const digestOf = oncePerObject((file: TaskFile) =>
  fingerprint([OWN_KEYS.map((key) => file[key]), file.entries.map(digestOfEntry)]).slice(0, 16),
);

export function versionOf(file: TaskFile): TaskRecord['seen'][number] {
  return { mark: digestOf(file), status: file.status, text: fingerprint(file.text).slice(0, 16) };
}

/** As an editor saves that had the file open all along, or as a stash or an older commit brings back. */
export function isOlderCopy(file: TaskFile, { seen, mark }: TaskRecord): boolean {
  const own = digestOf(file);
  return own !== mark && seen.some((state) => state.mark === own);
}

/** Only an edit that was made in the older copy counts, and none runs a finished task again. */
function intentInOlderCopy(file: TaskFile, record: TaskRecord): Intent | undefined {
  const { mark, status, text } = versionOf(file);
  if (!isOpen(record)) return undefined;
  if (status === 'queued' && !record.seen.some((state) => state.text === text)) return 'queued';
  const isEdited = !record.seen.some((state) => state.mark === mark && state.status === status);
  if (!isEdited || status === statusOf(record)) return undefined;
  return status === 'queued' || status === 'approved' || status === 'dropped' || status === 'done' ? status : undefined;
}

export function intentOf(file: TaskFile | undefined, record: TaskRecord | undefined): Intent | undefined {
  if (!file) return record && isOpen(record) ? 'removed' : undefined;
  const { status, readable } = file;
  if (!readable) return undefined;
  if (!record) return status === 'queued' ? status : undefined;
  const isOver = isAtRest(status);
  if (record.removed === 'live') return isOver ? undefined : 'queued';
  if (record.unwritten) return undefined;
  if (isOlderCopy(file, record)) return intentInOlderCopy(file, record);
  if (status === statusOf(record) || status === 'running' || status === 'failed') return undefined;
  if (status === 'review') return statusOf(record) === 'approved' ? status : undefined;
  if (status === 'reverted' || record.phase.kind === 'reverting') return status;
  return isOver && !isOpen(record) ? undefined : status;
}

/** For a file with no intent in it: whether the file says something else than the record. */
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
    !seen.some(({ text }) => text === versionOf(file).text)
  );
}
