import { expect, it } from 'vitest';
import { intentOf, versionOf } from '../../../reconciler/features/tasks/intent.ts';
import { nextFor } from '../../../reconciler/features/tasks/next.ts';
import type { ObservedTask } from '../../../reconciler/features/tasks/observed.ts';
import { NO_TRIES as tries, type Phase } from '../../../reconciler/features/tasks/phase.ts';
import { statusOf, type TaskRecord } from '../../../reconciler/features/tasks/record.ts';
import { renderFile } from '../../../reconciler/features/tasks/write.ts';
import { parseTask } from '../../../schema/task.ts';

const submission = { head: 'abcdef1' };
const WORKING: Phase = { kind: 'working', tries };
const CHECKING: Phase = { kind: 'checking', tries };
const REVIEW: Phase = { kind: 'review', submission };
const LANDING: Phase = { kind: 'landing', submission };
const DONE: Phase = { kind: 'done', submission, chores: [] };
const UNCLEARED: Phase = { kind: 'done', submission, chores: ['clear', 'push'] };

const sourceOf = (status: string, more = '', text = 'Do it') => `---\nstatus: ${status}\n${more}---\n${text}\n`;
const fileOf = (...parts: Parameters<typeof sourceOf>) => ({
  ...parseTask('a.md', sourceOf(...parts)),
  path: 'a.md',
  changedAt: 0,
});
const recordOf = (phase: Phase, more: Partial<TaskRecord> = {}): TaskRecord => ({
  phase,
  runs: [{ role: 'worker', chat: 'c', turn: 'old' }],
  branch: 'croft/task/a',
  entries: [],
  seen: [],
  ...more,
});

const ORIGINAL = { seen: [versionOf(fileOf('queued'))], mark: 'a later one' };

it.each<[string, ReturnType<typeof fileOf> | undefined, TaskRecord | undefined, string | undefined]>([
  ['a queued file', fileOf('queued'), undefined, 'queued'],
  ['an approval of what never ran', fileOf('approved'), undefined, undefined],
  ['a file that agrees', fileOf('review'), recordOf(REVIEW), undefined],
  ['an approval', fileOf('approved'), recordOf(REVIEW), 'approved'],
  ['a withdrawal', fileOf('review'), recordOf(LANDING), 'review'],
  ['a status that only Croft sets', fileOf('review'), recordOf(WORKING), undefined],
  [
    'a file that Croft has yet to write',
    fileOf('dropped'),
    recordOf(REVIEW, { unwritten: { entries: [] } }),
    undefined,
  ],
  ['a status that cannot be read', fileOf('aproved'), recordOf(REVIEW), undefined],
  ['the removal of an open task', undefined, recordOf(WORKING), 'removed'],
  ['the removal of a finished one', undefined, recordOf(DONE), undefined],
  ['its return', fileOf('running'), recordOf(DONE, { removed: 'live' }), 'queued'],
  ['the dropping of a finished task', fileOf('dropped'), recordOf(DONE), undefined],
  ['a revert', fileOf('reverted'), recordOf(DONE), 'reverted'],
  ['an older copy', fileOf('queued'), recordOf(REVIEW, ORIGINAL), undefined],
  ['an older copy with a new text', fileOf('queued', '', 'Other'), recordOf(REVIEW, ORIGINAL), 'queued'],
  [
    'an older copy of a finished task with a new text',
    fileOf('queued', '', 'Other'),
    recordOf(DONE, ORIGINAL),
    undefined,
  ],
])('reads the wish in %s', (_name, file, record, intent) => expect(intentOf(file, record)).toBe(intent));

const idle = (id: string, end = 'reply', state = 'open') => ({
  workerState: { state, activity: 'idle', lastTurn: { id, end, text: '' } },
});
const PARKED = idle('old', 'reply', 'parked');
const WAIT = { reason: 'it is locked', until: 2000, tries: 1 };

it.each<[string, Phase, object, object]>([
  ['opens the run of a working task', WORKING, {}, { action: 'open' }],
  [
    'waits for a turn',
    WORKING,
    { workerState: { state: 'open', activity: 'working', reason: 'a limit' } },
    { reason: 'a limit' },
  ],
  ['takes a reply', WORKING, idle('new'), { action: 'end-turn' }],
  ['takes no reply twice', WORKING, idle('old'), { reason: 'its agent has nothing to do: send it a message' }],
  ['goes on after a crash', WORKING, idle('new', 'cut'), { action: 'go-on' }],
  [
    'leaves a stopped turn alone',
    WORKING,
    idle('new', 'interrupted'),
    { reason: 'its turn was interrupted: send its agent a message' },
  ],
  [
    'gives up a prompt that failed',
    WORKING,
    { workerState: { ...idle('old').workerState, promptFailure: 'no' } },
    { action: 'give-up' },
  ],
  ['checks', CHECKING, idle('old'), { action: 'check', reason: 'its work is being checked' }],
  ['checks nothing under a newer turn', CHECKING, idle('new'), { action: 'resume' }],
  [
    'checks nothing by a file with a fault',
    CHECKING,
    { problems: [{ message: 'chek is no key' }] },
    { reason: 'chek is no key' },
  ],
  ['parks the run in review', REVIEW, idle('old'), { action: 'park' }],
  ['then rests', REVIEW, PARKED, {}],
  ['checks a commit by hand', REVIEW, { ...PARKED, branchState: { tip: 'other' } }, { action: 'recheck' }],
  [
    'notes a merge by hand',
    REVIEW,
    { ...PARKED, branchState: { tip: 'other', mergedInto: 'main' } },
    { action: 'note-merge' },
  ],
  [
    'hears an intent before all else',
    REVIEW,
    { ...idle('new'), intent: 'dropped' },
    { action: 'stop', debouncesFile: true },
  ],
  ['lands', LANDING, PARKED, { action: 'land', reason: 'it is being landed' }],
  [
    'sits out a wait',
    LANDING,
    { ...PARKED, record: recordOf(LANDING, { wait: WAIT }) },
    { postponed: 'land', reason: 'it is locked', until: 2000 },
  ],
  [
    'hears a message during a wait',
    LANDING,
    { ...idle('new'), record: recordOf(LANDING, { wait: WAIT }) },
    { action: 'resume' },
  ],
  [
    'lands nothing that another machine has',
    LANDING,
    { claimState: 'lost', claim: { machine: 'b' } },
    { action: 'let-go', reason: 'it has gone to b' },
  ],
  [
    'ends the run before it clears',
    UNCLEARED,
    PARKED,
    { action: 'close', reason: 'its agent and worktree are being cleared away' },
  ],
  [
    'clears before it starts again',
    UNCLEARED,
    { intent: 'queued' },
    { action: 'clear', reason: 'its agent and worktree are being cleared away' },
  ],
  ['leaves a finished task alone', DONE, {}, {}],
])('%s', (_name, phase, observed, next) => {
  const record = recordOf(phase);
  const task = {
    project: { key: 'app' },
    name: 'a',
    file: fileOf(statusOf(record)),
    record,
    problems: [],
    after: [],
    ...observed,
  };
  expect(nextFor(task as unknown as ObservedTask, undefined, 1000)).toEqual(next);
});

it.each([
  ['', 'review'],
  ['head: 1234567\n', 'review'],
  ['head: abcdef1\n', 'approved'],
])('passes no approval on to a head that the file did not name, given %j', (head, status) => {
  const record = recordOf(REVIEW, { unwritten: { from: 'running', entries: [] } });
  expect(parseTask('a.md', renderFile('a.md', sourceOf('approved', head), record))).toMatchObject({
    status,
    head: 'abcdef1',
  });
});

it('writes an entry that is just like an earlier one, and writes it once', () => {
  const entry = '- **2026-01-01 10:00:00** Approved.';
  const record = recordOf(REVIEW, { entries: [entry, entry], unwritten: { entries: [entry] } });
  const written = renderFile('a.md', sourceOf('review', '', `Do it\n\n## Result\n\n${entry}`), record);
  expect(parseTask('a.md', renderFile('a.md', written, record)).entries).toEqual([entry, entry]);
});
