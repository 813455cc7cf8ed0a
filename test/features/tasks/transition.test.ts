import { expect, it } from 'vitest';
import { NO_TRIES, type Phase, phaseSchema } from '../../../reconciler/features/tasks/phase.ts';
import { type TaskEvent, transition } from '../../../reconciler/features/tasks/transition.ts';

const prompt = { tag: 'new', text: 'Go on' };
const tries = { failed: 1, cut: 2 };
const submission = { head: 'abc', message: 'Fix it' };
const rebase = { onto: 'def', name: 'main' };
const landed = { base: 'main', commit: '123' };
const undone = { start: '012', head: '123' };

const PHASES: Record<Phase['kind'], Phase> = {
  preparing: { kind: 'preparing', prompt: { tag: 'old', text: 'Do it' }, tries, rebase },
  working: { kind: 'working', tag: 'old', tries },
  checking: { kind: 'checking', tries },
  reviewing: { kind: 'reviewing', checked: submission, prompt, tries },
  review: { kind: 'review', submission },
  failed: { kind: 'failed', submission, reason: 'it broke' },
  landing: { kind: 'landing', submission, candidate: { commit: '123' } },
  proposed: { kind: 'proposed', submission },
  delegated: { kind: 'delegated', submission },
  done: { kind: 'done', submission, chores: ['clear', 'push'] },
  dropped: { kind: 'dropped', submission, chores: ['clear'] },
  reverting: { kind: 'reverting', submission, landed, undone },
  reverted: { kind: 'reverted', submission, landed, revert: landed, chores: ['push'] },
};

const EVENTS: { [Type in TaskEvent['type']]: Omit<Extract<TaskEvent, { type: Type }>, 'type'> } = {
  queued: { prompt },
  prompted: {},
  'turn-ended': {},
  'turn-cut': { prompt },
  moved: { prompt },
  messaged: {},
  edited: {},
  submitted: { submission },
  'reviewer-asked': { submission, prompt },
  remarked: { remarks: [{ code: 'reviewer', message: 'Off by one' }], prompt },
  'check-failed': { submission, fault: 'the check failed', prompt, maxAttempts: 3 },
  failed: { reason: 'no way' },
  approved: {},
  withdrawn: {},
  'candidate-made': { candidate: { commit: '456' } },
  'sent-back': { prompt, rebase },
  updated: { submission },
  proposed: { url: 'https://example.com/pull/1' },
  delegated: {},
  landed: { landed },
  'revert-asked': { undone },
  reverted: { revert: landed },
  'not-reverted': {},
  stopped: { as: 'dropped' },
  'chore-done': { chore: 'clear' },
};

const eventOf = (type: string, more = {}) => ({ type, ...EVENTS[type as TaskEvent['type']], ...more }) as TaskEvent;

const OPEN = { queued: 'preparing', stopped: 'dropped' };
const RUNNING = { ...OPEN, failed: 'failed' };
const SUBMITTED = { ...OPEN, messaged: 'working', landed: 'done' };
const UNAPPROVED = { ...SUBMITTED, edited: 'checking', approved: 'landing', delegated: 'delegated' };

/** Every event that is not here must be refused. */
const TABLE = {
  preparing: { ...RUNNING, prompted: 'working' },
  working: { ...RUNNING, 'turn-ended': 'checking', 'turn-cut': 'preparing', moved: 'preparing' },
  checking: {
    ...RUNNING,
    messaged: 'working',
    submitted: 'review',
    'check-failed': 'preparing',
    'reviewer-asked': 'reviewing',
  },
  reviewing: {
    ...RUNNING,
    prompted: 'reviewing',
    moved: 'checking',
    messaged: 'working',
    submitted: 'review',
    remarked: 'preparing',
  },
  review: { ...UNAPPROVED, updated: 'review', 'sent-back': 'preparing' },
  failed: UNAPPROVED,
  landing: {
    ...SUBMITTED,
    edited: 'checking',
    updated: 'landing',
    withdrawn: 'review',
    'candidate-made': 'landing',
    'sent-back': 'preparing',
    failed: 'failed',
    proposed: 'proposed',
  },
  proposed: { ...SUBMITTED, withdrawn: 'review', edited: 'checking', 'sent-back': 'preparing' },
  delegated: { ...SUBMITTED, withdrawn: 'review' },
  done: { queued: 'preparing', 'chore-done': 'done', 'revert-asked': 'reverting', reverted: 'reverted' },
  reverting: {
    queued: 'preparing',
    'candidate-made': 'reverting',
    proposed: 'reverting',
    reverted: 'reverted',
    'not-reverted': 'done',
  },
  reverted: { queued: 'preparing', 'chore-done': 'reverted', 'not-reverted': 'done' },
  dropped: { queued: 'preparing', 'chore-done': 'dropped' },
};

it.each(Object.entries(TABLE))('leads from %s only where the table says', (kind, expected) => {
  const reached = Object.keys(EVENTS).flatMap((type) => {
    const next = transition(PHASES[kind as Phase['kind']], eventOf(type));
    if (next) expect(phaseSchema.parse(next)).toEqual(next);
    return next ? [[type, next.kind]] : [];
  });
  expect(Object.fromEntries(reached)).toEqual(expected);
});

it.each<[string, Phase, TaskEvent, object]>([
  [
    'waits on the prompt that it has sent',
    PHASES.preparing,
    eventOf('prompted'),
    { kind: 'working', tag: 'old', tries },
  ],
  [
    'counts a failed check, and keeps nothing of its commit',
    PHASES.checking,
    eventOf('check-failed'),
    { kind: 'preparing', prompt, tries: { failed: 2, cut: 2 } },
  ],
  [
    'fails on the last attempt',
    PHASES.checking,
    eventOf('check-failed', { maxAttempts: 2 }),
    { kind: 'failed', submission, reason: 'the check failed, on attempt 2 of 2' },
  ],
  [
    'counts a cut turn',
    PHASES.working,
    eventOf('turn-cut'),
    { kind: 'preparing', prompt, tries: { failed: 1, cut: 3 } },
  ],
  [
    'fails on the fourth cut turn',
    { kind: 'working', tries: { failed: 0, cut: 3 } },
    eventOf('turn-cut'),
    { kind: 'failed', submission: {}, reason: 'its turn was cut short 4 times' },
  ],
  ['keeps its count over a message during a check', PHASES.checking, eventOf('messaged'), { kind: 'working', tries }],
  [
    'forgets its commit, approval and count on a message',
    PHASES.landing,
    eventOf('messaged'),
    { kind: 'working', tries: NO_TRIES },
  ],
  [
    'forgets them when it is sent back',
    PHASES.landing,
    eventOf('sent-back'),
    { kind: 'preparing', prompt, rebase, tries: NO_TRIES },
  ],
  [
    'takes its last turn up again with no prompt',
    PHASES.dropped,
    { type: 'queued' },
    { kind: 'working', tries: NO_TRIES },
  ],
  ['forgets its candidate when the approval is withdrawn', PHASES.landing, eventOf('withdrawn'), PHASES.review],
  [
    'is failed again when the approval of a failed task is withdrawn',
    transition(PHASES.failed, eventOf('approved'))!,
    eventOf('withdrawn'),
    PHASES.failed,
  ],
  ['has a push left to do where it is told so', PHASES.landing, { type: 'landed', needsPush: true }, PHASES.done],
  ['does its chores one by one', PHASES.done, eventOf('chore-done'), { ...PHASES.done, chores: ['push'] }],
])('%s', (_name, phase, event, expected) => expect(transition(phase, event)).toEqual(expected));
