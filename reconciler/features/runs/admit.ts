/** The one answer to "may Claude Code start here now?", for agents, their messages, triggers and sweeps. */

import { existsSync } from 'node:fs';
import { CLAUDE } from '../../../schema/engines.ts';
import { CroftError, hintOf, messageOf } from '../../../schema/error.ts';
import type { Hold } from '../../../schema/hold.ts';
import { slugOf } from '../../../schema/names.ts';
import { problemIn } from '../../../schema/problem.ts';
import type { Project } from '../../../schema/project.ts';
import { plural } from '../../../schema/words.ts';
import { isTrusted } from '../../adapters/claude/index.ts';
import { repoHold } from '../../adapters/git/hold.ts';
import { readAccounts } from '../../adapters/state/accounts.ts';
import { fileIn } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';
import type { Plan } from '../../loop/controller.ts';
import { awaitedChats } from '../backup/index.ts';
import { describeLimit, readLimit } from '../limits/index.ts';
import { isPaused } from '../machines/index.ts';
import { spentToday } from '../usage/index.ts';
import { countRun, readBudget } from './budget.ts';

export interface Cause {
  /** `session`: an agent in its terminal. `turn`: a message to one that runs. The rest are one `claude -p` each. */
  work: 'session' | 'turn' | 'batch' | 'trigger' | 'sweep';
  /** No person has asked for it just now. */
  unattended?: boolean;
  /** A session that is started only to be given a message. */
  isForMessage?: boolean;
  /** It has yet to be counted against `maxUnattendedRuns`. */
  counts?: boolean;
  /** It is a task that has yet to begin, which `maxDailyUsd` holds whoever has queued it. */
  isTask?: boolean;
  /**
   * The engine that will run. The holds for accounts and usage limits apply only to Claude Code, which is the
   * default.
   */
  engine?: string;
  /** The folder that must be trusted, where that is not the project's working directory. */
  dir?: string;
}

export class HoldError extends CroftError {
  readonly hold: Hold;

  constructor(hold: Hold, message = hold.reason) {
    super(['claude', 'engine', 'confinement'].includes(hold.code) ? 'unavailable' : 'conflict', message, hold.hint);
    this.hold = hold;
  }
}

/** What holds everything in a project, a person's own requests too. */
export function projectHold({ key, held, orphaned, status }: Project): Hold | undefined {
  const slug = slugOf(key);
  if (held !== undefined || orphaned) {
    return { code: 'broken', reason: held ?? 'its project.yaml is missing', hint: '"croft check" says how to fix it.' };
  }
  if (status !== 'archived') return undefined;
  return { code: 'archived', reason: `${slug} is archived`, hint: `"croft unarchive ${slug}" brings it back.` };
}

export function accountHold({ stateDir }: Croft, { account }: Project): Hold | undefined {
  if (account === undefined || readAccounts(stateDir).has(account)) return undefined;
  const reason = `its account "${account}" is not mapped on this machine`;
  return { code: 'no_account', reason, hint: `Run "croft account ${account} <Claude config directory>".` };
}

export function limitHold(croft: Croft, project: Project): Hold | undefined {
  const limit = readLimit(croft, project);
  return (
    limit && {
      code: limit.kind === 'login' ? 'logged_out' : 'limited',
      ...describeLimit(croft, limit),
      until: limit.until,
    }
  );
}

/** Whether the API refuses the account. That holds a person's own requests too, and none is lost by it. */
export function isRefusal(hold: Hold | undefined): hold is Hold & { code: 'limited' | 'logged_out' } {
  return hold?.code === 'limited' || hold?.code === 'logged_out';
}

function pauseHold(croft: Croft): Hold | undefined {
  return isPaused(croft) ? { code: 'paused', reason: 'Croft is paused', hint: 'Run "croft resume".' } : undefined;
}

async function repositoryHold({ root, env }: Croft): Promise<Hold | undefined> {
  const reason = await repoHold(root, env);
  return reason === undefined
    ? undefined
    : { code: 'repository_busy', reason, hint: 'Get the repository back on a branch first.' };
}

function placeHold({ workingDir, repoBacked }: Project): Hold | undefined {
  if (existsSync(workingDir)) return undefined;
  if (repoBacked) return { code: 'not_cloned', reason: 'its checkout has not been cloned yet' };
  return { code: 'path_missing', reason: `${workingDir} is not on this machine` };
}

async function chatsHold(croft: Croft, project: Project): Promise<Hold | undefined> {
  const reason = await awaitedChats(croft, project);
  return reason === undefined ? undefined : { code: 'chats_arriving', reason };
}

export function trustAdvice(key: string): string {
  return `Run "croft trust ${slugOf(key)}".`;
}

/** A session asks the person before it runs a folder's hooks. `claude -p` asks nothing. */
export function trustHold(croft: Croft, project: Project, dir: string): Hold | undefined {
  try {
    if (isTrusted(croft.claude(project), dir)) return undefined;
    return { code: 'untrusted', reason: 'its folder is not trusted yet', hint: trustAdvice(project.key) };
  } catch (error) {
    return { code: 'untrusted', reason: messageOf(error), hint: hintOf(error) };
  }
}

function ceilingHold(croft: Croft): Hold | undefined {
  const { left, limit, resetsAt } = readBudget(croft);
  if (left > 0) return undefined;
  const reason = `today's limit of ${plural(limit, 'unattended run')} (maxUnattendedRuns) is reached`;
  const hint = 'It runs after midnight. Run it by hand, or raise maxUnattendedRuns in croft.yaml.';
  return { code: 'ceiling', reason, hint, until: resetsAt };
}

async function spendingHold(croft: Croft): Promise<Hold | undefined> {
  const { maxDailyUsd } = croft.tree.settings;
  if (maxDailyUsd === undefined || (await spentToday(croft)) < maxDailyUsd) return undefined;
  const hint = 'It runs after midnight, or once you raise maxDailyUsd in croft.yaml.';
  return {
    code: 'ceiling',
    reason: `today's limit of $${maxDailyUsd} (maxDailyUsd) is reached`,
    hint,
    until: readBudget(croft).resetsAt,
  };
}

/** The first hold that applies. It starts no Claude Code and writes nothing, so a plan may ask as often as it likes. */
export async function admit(croft: Croft, project: Project, cause: Cause): Promise<Hold | undefined> {
  const { work, unattended = false, counts = false, isForMessage = false, dir = project.workingDir } = cause;
  const starts = work !== 'turn';
  const isClaude = (cause.engine ?? CLAUDE) === CLAUDE;
  const checks: [applies: boolean, check: () => Hold | undefined | Promise<Hold | undefined>][] = [
    [starts, () => projectHold(project)],
    [starts && isClaude, () => accountHold(croft, project)],
    [(work !== 'session' || isForMessage) && isClaude, () => limitHold(croft, project)],
    [unattended, () => pauseHold(croft)],
    [starts && (unattended || work === 'sweep'), () => repositoryHold(croft)],
    [starts && work !== 'sweep', () => placeHold(project)],
    [starts && (unattended || work === 'session' || work === 'batch'), () => chatsHold(croft, project)],
    [work === 'batch' || work === 'trigger', () => trustHold(croft, project, dir)],
    [counts, () => ceilingHold(croft)],
    [counts || cause.isTask === true, () => spendingHold(croft)],
  ];
  for (const [applies, check] of checks) {
    const hold = applies ? await check() : undefined;
    if (hold) return hold;
  }
  return undefined;
}

/** Admits a run that is about to begin, and counts it. Of two that are after the day's last run, one gets it. */
export async function admitAndCount(croft: Croft, project: Project, cause: Cause): Promise<boolean> {
  return (await admit(croft, project, cause)) === undefined && (!cause.counts || countRun(croft));
}

/** Refuses a person's request that is held. */
export function refuseIf(hold: Hold | undefined, { key }: Project): void {
  if (hold)
    throw new HoldError(
      hold,
      hold.code === 'archived' ? hold.reason : `Nothing can start in ${slugOf(key)}: ${hold.reason}`,
    );
}

/** The plan for work that is due and held. Only a hold that nothing else shows becomes a problem. */
export function planHeld(key: string, what: string, { code, reason, hint = '', until }: Hold): Plan {
  const isNews = code === 'ceiling' || code === 'untrusted';
  const problems = isNews ? [problemIn(fileIn(key), 'warning', code, `${what} is waiting: ${reason}`, hint)] : [];
  return { steps: [], problems, recheckAt: code === 'ceiling' ? until : undefined, isWaiting: code !== 'ceiling' };
}

export function isRefusalError(error: unknown): error is HoldError {
  return error instanceof HoldError && isRefusal(error.hold);
}

/** A request that is refused this often in a row, though a probe gets through each time, is itself at fault. */
export const MAX_REFUSALS = 5;

/** For a request that is queued, and so can wait until the API takes it. */
export function unlessRefusal(error: unknown): void {
  if (!isRefusalError(error)) throw error;
}
