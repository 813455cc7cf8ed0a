/** Version 1 of a task's record had a status and optional fields in place of a phase and runs. */
import type { CheckResult } from '../checks/index.ts';
import type { Chore, Landed, Phase, Prompt } from './phase.ts';

export interface RecordV1 {
  status: 'running' | 'review' | 'failed' | 'approved' | 'done' | 'dropped';
  keys: { branch?: string; head?: string; chat?: string; machine?: string; pr?: string };
  prompt?: Prompt;
  sent?: string;
  rejoin?: { commit: string };
  turn?: string;
  attempts: number;
  nudges: number;
  summary?: string;
  failure?: string;
  check?: Omit<CheckResult, 'kind'>;
  baseName?: string;
  fork?: string;
  checkedTree?: string;
  candidate?: { commit: string; head: string };
  pushed?: string;
  landed?: Landed;
  chores: Chore[];
}

function phaseOf(old: RecordV1): Phase {
  const { status, keys, prompt, rejoin, candidate, chores, landed } = old;
  const tries = { failed: old.attempts, cut: old.nudges };
  // Where there is no commit, a check that passed is one of an earlier commit.
  const isOwn = keys.head !== undefined || keys.branch === undefined || old.check?.failure !== undefined;
  const submission = {
    head: keys.head,
    base: old.baseName,
    check: isOwn && old.check ? { kind: 'check' as const, ...old.check } : undefined,
  };
  const failure = old.failure ?? 'its check failed';
  switch (status) {
    case 'running':
      if (!prompt) return { kind: 'working', tag: old.sent, tries };
      return {
        kind: 'preparing',
        prompt,
        tries,
        rebase: rejoin && { onto: rejoin.commit, name: old.baseName ?? 'the base' },
      };
    case 'review':
      return { kind: 'review', submission };
    case 'failed':
      return { kind: 'failed', submission, reason: failure };
    case 'approved':
      if (keys.pr !== undefined && old.pushed === keys.head) return { kind: 'proposed', submission };
      return {
        kind: 'landing',
        submission,
        failure: old.check?.failure === undefined ? undefined : failure,
        candidate: candidate && candidate.head === keys.head ? { commit: candidate.commit } : undefined,
      };
    case 'done':
      return { kind: 'done', submission, chores, landed };
    case 'dropped':
      return { kind: 'dropped', submission, chores };
  }
}

/** The fields that are not named here stay as they are, and the schema leaves out those that it no longer has. */
export function migrateRecord(old: RecordV1): object {
  const { branch, chat, machine, pr } = old.keys;
  const hasWorktree = !['done', 'dropped'].includes(old.status) || old.chores.includes('clear');
  return {
    ...old,
    phase: phaseOf(old),
    runs: chat === undefined ? [] : [{ role: 'worker', chat, turn: old.turn, summary: old.summary }],
    machine,
    branch,
    pr,
    start: old.fork,
    checkedTree: hasWorktree && !old.rejoin ? old.checkedTree : undefined,
  };
}
