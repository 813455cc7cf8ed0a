/** What this machine knows of a task that it has started. It changes first, and the file follows. */
import { existsSync } from 'node:fs';
import { cp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { verdictOf } from '../../../schema/evidence.ts';
import { keyOf, RUN_ROLES, slugOf } from '../../../schema/names.ts';
import { hasEnded, TASK_STATUSES, type TaskStatus } from '../../../schema/task-status.ts';
import type { OwnKeys } from '../../../schema/task.ts';
import { layerSchema } from '../../adapters/git/stack.ts';
import { StampedCache } from '../../adapters/state/cache.ts';
import { listNames } from '../../adapters/state/disk.ts';
import { stampOf } from '../../adapters/state/stamp.ts';
import { defineStore, type StoreFile } from '../../adapters/state/store.ts';
import type { Croft } from '../../croft.ts';
import type { Keeper } from '../moves/index.ts';
import { MAX_TASKS } from './files.ts';
import { migrateRecord } from './migrate.ts';
import { changeSchema, choresOf, findingSchema, phaseSchema, STATUS_OF, submissionOf } from './phase.ts';
import { roundSchema } from './rounds.ts';

const status = z.enum(TASK_STATUSES);
const word = z.string().optional();

const waitSchema = z.object({
  reason: z.string(),
  until: z.number(),
  tries: z.number(),
  needsPerson: z.boolean().optional(),
});
export type TaskWait = z.infer<typeof waitSchema>;

/** One agent's part in a task. It lasts over all of its turns and processes. */
const runSchema = z.object({
  role: z.enum(RUN_ROLES),
  chat: z.string(),
  /** Absent for Claude Code. */
  engine: word,
  /** What it was told of the work that another engine had begun. */
  handover: word,
  /** The last turn that has been dealt with. */
  turn: word,
  /** What it gave to `finish`, or else its last words. */
  summary: word,
  /** Why its work is not finished, in a sentence. */
  unfinished: word,
  /** The tools that it was denied in its last turn. */
  denied: z.array(z.string()).optional(),
  /** The commit message that it last proposed. */
  proposal: word,
});
export type Run = z.infer<typeof runSchema>;

/** What counts against `maxMinutes` and `maxUsd`. Once a limit has stopped the task, the count begins anew. */
const spentSchema = z.object({
  ms: z.number(),
  /** When it was last counted. */
  at: z.number(),
  /** What it had cost when the count began. */
  usdBefore: z.number(),
  /** The limit that it is being stopped for, as a clause. */
  reached: word,
});

/** What Croft has done about a task's pull request. */
const pullSchema = z.object({
  /** The task's head that was last put there, or that is not to be. */
  head: word,
  /** The commit that its change was applied to, and the parent's branch if that is its base. */
  onto: word,
  parent: word,
  writtenBody: word,
  /** How it stood when it was last read. */
  stamp: word,
  /** What has been passed on or shown: the id of a comment, or a word and the commit that failed or conflicted. */
  heard: z.array(z.string()).optional(),
  /** How often it has set the agent to work since the last approval. */
  sentBack: z.number().optional(),
  /** A pull request that can still be merged, although nobody wants that any more. */
  unwanted: z.object({ url: z.string(), becomes: z.enum(['closed', 'draft']) }).optional(),
  /** Why it waits there, where that is more than being open. */
  waitsIn: z.enum(['queued', 'merged-into-parent']).optional(),
});
export type Pull = z.infer<typeof pullSchema>;

/** What the task asks for, such as its check and its model, is not here: the file owns that. */
export const taskRecordSchema = z.object({
  phase: phaseSchema,
  /** Why its next step is put off. */
  wait: waitSchema.optional(),
  runs: z.array(runSchema),
  spent: spentSchema.optional(),
  /** What its runs had cost when its work was last checked. */
  usd: z.number().optional(),
  /** Oldest first. */
  rounds: z.array(roundSchema).optional(),
  /** Why its last approval came to nothing. It stays until the next one. */
  turnedDown: word,

  /** Set for a plan. By name, the fingerprint of each task's file as Croft last wrote it. */
  plan: z.record(z.string(), z.string()).optional(),

  /** Absent where the project has no repository. */
  branch: word,
  /** The commit that the work starts from. The task's change is the difference between that and its head. */
  start: word,
  /** The tasks whose work `start` holds and the base did not. */
  stack: z.array(layerSchema).optional(),
  /** What a revert has undone. A new branch begins with it. */
  restore: changeSchema.optional(),
  /** The commit that Croft last pushed to the remote's copy of the branch. */
  pushed: word,
  /** Its pull request, which stays open while the agent works on. */
  pr: word,
  pull: pullSchema.optional(),
  /** Only after a migration, until it has been noted in the worktree: the files as a check had left them there. */
  checkedTree: word,

  machine: word,
  /** The serial of the claim under which this machine has it. */
  claim: z.number().optional(),
  /** The machine that `croft move` is handing it to. Nothing is done with it meanwhile, on either. */
  moving: word,

  entries: z.array(z.string()),
  /**
   * The versions of the file that Croft has seen, by which it recognises an older copy. `mark` is a digest of
   * Croft's keys and entries, and `text` a digest of the person's text.
   */
  seen: z.array(z.object({ mark: z.string(), status, text: z.string() })),
  /** The `mark` of the version that Croft wrote last. */
  mark: word,
  /**
   * Set while the file is behind the record, which causes a `write` step. That step appends `entries`. It changes
   * the status only if the file still says `from`, or approves an older head.
   */
  unwritten: z.object({ from: status.optional(), entries: z.array(z.string()) }).optional(),
  /** Its file has gone: `live` if that stopped the task, which then goes on if the file comes back. */
  removed: z.enum(['live', 'finished']).optional(),
});
export type TaskRecord = z.infer<typeof taskRecordSchema>;

export const statusOf = ({ phase }: TaskRecord): TaskStatus => STATUS_OF[phase.kind];
export const isOpen = (record: TaskRecord): boolean => !hasEnded(statusOf(record));
export const isUncleared = ({ phase }: TaskRecord): boolean => choresOf(phase).includes('clear');
/** The current worker, which is the first in `runs`. Workers that a change of engine has replaced come after it. */
export const workerOf = ({ runs }: TaskRecord): Run | undefined => runs.find(({ role }) => role === 'worker');
export const reviewerOf = ({ runs }: TaskRecord): Run | undefined => runs.findLast(({ role }) => role === 'reviewer');

/** It has a pull request, or had one that was closed. */
export const hasProposed = ({ pr, pull }: TaskRecord): boolean => (pr ?? pull?.onto) !== undefined;

/** The address of the pull request that it waits for: its own, or that of its revert. */
export function openPullOf(record: TaskRecord): string | undefined {
  return record.phase.kind === 'reverting' ? record.phase.pr : isOpen(record) ? record.pr : undefined;
}

/** The keys that Croft writes in the task's file. */
export function keysOf(record: TaskRecord): OwnKeys {
  const { branch, machine, pr, phase } = record;
  const { head, findings } = submissionOf(phase);
  return { branch, head, verdict: findings && verdictOf(findings), chat: workerOf(record)?.chat, machine, pr };
}

const records = defineStore({
  path: '*.json',
  version: 2,
  migrations: { 2: migrateRecord },
  schema: taskRecordSchema,
  onDamage: 'report',
});

/** A task that a command or a trigger has queued, and that is not counted when it starts. */
const askedSchema = z.object({ text: z.string() });
const asked = defineStore({ path: 'asked/*.json', version: 1, schema: askedSchema, onDamage: 'report' });

/** The commit message that a person has given along with their approval of `head`. */
const messageSchema = z.object({ head: z.string(), message: z.string() });
const messages = defineStore({ path: 'messages/*.json', version: 1, schema: messageSchema, onDamage: 'report' });

/** Why a task that has yet to start could not be claimed, or has nothing to start from. */
const unclaimed = defineStore({ path: 'unclaimed/*.json', version: 1, schema: waitSchema, onDamage: 'rebuild' });

const dirOf = ({ stateDir }: Croft, key: string): string => join(stateDir, 'tasks', slugOf(key));

export const listRecorded = (croft: Croft, key: string): string[] => records.names(dirOf(croft, key));
export const recordFile = (croft: Croft, key: string, name: string): StoreFile<TaskRecord> =>
  records.at(dirOf(croft, key), name);
export const askedFile = (croft: Croft, key: string, name: string): StoreFile<z.infer<typeof askedSchema>> =>
  asked.at(dirOf(croft, key), name);
export const messageFile = (croft: Croft, key: string, name: string): StoreFile<z.infer<typeof messageSchema>> =>
  messages.at(dirOf(croft, key), name);

/** What its last check printed, with `setup` and the hooks. */
export const logFile = (croft: Croft, key: string, name: string): string =>
  join(dirOf(croft, key), 'logs', `${name}.log`);

/** With no name, for all of the project's tasks. */
export const unclaimedFile = (croft: Croft, key: string, name = '_all'): StoreFile<TaskWait> =>
  unclaimed.at(dirOf(croft, key), name);

/** What the last rehearsal has found. `terms` is a fingerprint of all that went into it. */
const rehearsalSchema = z.object({
  terms: z.string(),
  tasks: z.record(z.string(), z.object({ head: z.string(), findings: z.array(findingSchema) })),
  baseFailure: word,
});
export type Rehearsal = z.infer<typeof rehearsalSchema>;
const rehearsals = defineStore({
  path: 'rehearsal/last.json',
  version: 1,
  schema: rehearsalSchema,
  onDamage: 'rebuild',
});
export const rehearsalFile = (croft: Croft, key: string): StoreFile<Rehearsal> => rehearsals.at(dirOf(croft, key));

/** When GitHub was last asked, and why that failed. */
const askedShape = {
  at: z.number(),
  failure: z.object({ message: z.string(), hint: word, until: z.number().optional() }).optional(),
};

const watchSchema = z.object({ ...askedShape, stamps: z.record(z.string(), z.string()) });
export type PullWatch = z.infer<typeof watchSchema>;
const watches = defineStore({ path: 'github/pulls.json', version: 1, schema: watchSchema, onDamage: 'rebuild' });
export const watchFile = (croft: Croft, key: string): StoreFile<PullWatch> => watches.at(dirOf(croft, key));

/** `since` holds for `query`. `made` are the addresses of the issues that have become tasks, here or elsewhere. */
const intakeSchema = z.object({ ...askedShape, query: word, since: word, made: z.array(z.string()) });
export type Intake = z.infer<typeof intakeSchema>;
const intakes = defineStore({ path: 'github/issues.json', version: 1, schema: intakeSchema, onDamage: 'rebuild' });
export const intakeFile = (croft: Croft, key: string): StoreFile<Intake> => intakes.at(dirOf(croft, key));

const finished = new StampedCache<TaskRecord>(2 * MAX_TASKS);

/** Most records are of finished tasks, and every pass asks for them. */
export function readTaskRecord(croft: Croft, key: string, name: string): TaskRecord | undefined {
  const file = recordFile(croft, key, name);
  const stamp = stampOf([file.path]);
  const known = finished.get(file.path, stamp);
  if (known) return known;
  const record = file.read();
  if (record && !isOpen(record) && choresOf(record.phase).length === 0 && !record.unwritten)
    finished.set(file.path, stamp, record);
  return record;
}

/** A claim goes by the names of the project and the task, so under new ones its serials begin again. */
export async function moveRecord(from: StoreFile<TaskRecord>, to: StoreFile<TaskRecord>): Promise<void> {
  if (from.salvage()?.claim) await from.update((record) => record && { ...record, claim: 0 });
  await from.moveTo(to);
}

/** The commit message quotes the agent too. */
function withoutWords(record: TaskRecord): TaskRecord {
  const { phase } = record;
  return {
    ...record,
    runs: record.runs.map(({ role, chat, engine, turn }) => ({ role, chat, engine, turn })),
    rounds: record.rounds?.map((round) => ({ ...round, remarks: [] })),
    phase: 'submission' in phase ? { ...phase, submission: { ...phase.submission, message: undefined } } : phase,
  };
}

export const tasksKeeper: Keeper = {
  keys: ({ stateDir }) => listNames(join(stateDir, 'tasks')).map(keyOf),
  async move(croft, from, to) {
    const source = dirOf(croft, from);
    const target = dirOf(croft, to);
    for (const name of records.names(source)) await moveRecord(records.at(source, name), records.at(target, name));
    for (const name of asked.names(source)) await asked.at(source, name).moveTo(asked.at(target, name));
    for (const name of messages.names(source)) await messages.at(source, name).moveTo(messages.at(target, name));
    if (existsSync(join(source, 'logs'))) await cp(join(source, 'logs'), join(target, 'logs'), { recursive: true });
    await rm(source, { recursive: true, force: true });
  },
  forget: (croft, key) => rm(dirOf(croft, key), { recursive: true, force: true }),
  async erase(croft, isGone) {
    for (const key of tasksKeeper.keys(croft))
      for (const file of listRecorded(croft, key).map((name) => recordFile(croft, key, name)))
        if (file.salvage()?.runs.some(({ chat }) => isGone(chat)))
          await file.update((record) => record && withoutWords(record));
  },
};
