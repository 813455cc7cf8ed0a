import { CroftError } from './error.ts';

/** The waits that pace the reconciler, in milliseconds. Tests shorten them, so that they need not sit them out. */
export const DEFAULT_TIMINGS = {
  /** How long a file must have been still before a step that starts, stops or clones acts on it. */
  settleMs: 1200,
  /** How often Croft looks at what makes no event, such as the end of a rebase or of a process. */
  pollMs: 2000,
  /** The first wait after a failed step, sync or connection. Each further failure lengthens it. */
  retryMs: 1000,
  /** The same for what costs a Claude Code process: an agent's start or a sweep. */
  backoffMs: 2000,
  /** How soon a message that did not go in is tried again. */
  redeliverMs: 5000,
  /** The first wait between probes of an API that refuses requests. */
  probeMs: 10_000,
  /** How long changes gather before work that serves them all: a look at the agents, a commit, a rescan. */
  gatherMs: 500,
  /** The least time between periodic rescans. */
  rescanMs: 20_000,
  /** How often the files' times are compared, for an edit that the watcher has missed. */
  missedMs: 45_000,
  /** How long an action has to commit the file that it wrote, before the reconciler does. */
  commitGraceMs: 1000,
  /** How long a chat must have been still before it is snapshotted. */
  snapshotQuietMs: 1500,
  /** A pull removes a renamed project's files up to this long before it moves HEAD, which tells where they went. */
  moveGraceMs: 3000,
  /** How long a start has the processor to itself, before pages are generated ahead of their requests. */
  firstPagesMs: 2000,
  /** How long a task's background commands may run on after its agent's last words. */
  backgroundMs: 60_000,
  /** How long an engine other than Claude Code may take to start and open its chat. */
  engineMs: 60_000,
  /** How often the time and the cost of a task at work are counted. */
  meterMs: 10_000,
  /** How long no task must have needed the machine before a rehearsal begins. */
  rehearseMs: 5000,
  /** How long a failed check of the merge queue is believed. Its cause may lie outside the files. */
  failureMs: 900_000,
  /** The least time between syncs. With less, one would be due again before the pass that follows it. */
  syncGapMs: 1000,
  /** The same where the remote is on GitHub, times the number of machines. It asks for at most six pushes a minute. */
  githubSyncMs: 10_000,
  /** How often GitHub is asked about a project's pull requests, and about its issues. */
  githubMs: 60_000,
  /** A machine sends its look at least this often, so that silence means something. */
  heartbeatMs: 10_000,
};

export type Timings = typeof DEFAULT_TIMINGS;

/** Reads the value of CROFT_TIMINGS, such as `settleMs=100,pollMs=200`. */
export function parseTimings(text = ''): Partial<Timings> {
  const pairs = text.split(',').filter((pair) => pair !== '');
  return Object.fromEntries(pairs.map(parsePair));
}

function parsePair(pair: string): [string, number] {
  const [, name = '', value] = /^(\w+)=(\d+)$/.exec(pair) ?? [];
  if (Object.hasOwn(DEFAULT_TIMINGS, name)) return [name, Number(value)];
  const hint = `Give name=milliseconds, with one of these names: ${Object.keys(DEFAULT_TIMINGS).join(', ')}.`;
  throw new CroftError('invalid', `CROFT_TIMINGS has "${pair}", which is not a timing`, hint);
}
