/** What this machine remembers of an agent: what people asked of it, and how its last run ended. */
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { PERMISSION_MODES } from '../../../schema/inheritable.ts';
import { defineStore } from '../../adapters/state/store.ts';

const postSchema = z.object({
  /** Absent: it works where the lead does. */
  branch: z.string().optional(),
  base: z.string().optional(),
  model: z.string().optional(),
  permissionMode: z.enum(PERMISSION_MODES).optional(),
  /** The only tools, where its task names any. */
  tools: z.array(z.string()).optional(),
  instructions: z.string(),
  isPlanner: z.boolean().optional(),
  /** Absent for Claude Code. */
  engine: z.string().optional(),
  recap: z.string().optional(),
  /** Since then it has had nothing to do, and gives up its place. */
  restsSince: z.number().optional(),
});

/** What a task gives its agent, in place of an entry in the roster. */
export type Post = z.infer<typeof postSchema>;

const recordSchema = z.object({
  post: postSchema.optional(),
  /** Its post is about to be filled again, so a person's messages wait. */
  keepsMessages: z.boolean().optional(),
  /** A request to run, removed once it is met. `force` is an attach: it passes the cap and the login check. */
  wake: z.object({ at: z.number(), force: z.boolean().optional(), chat: z.string().optional() }).optional(),
  /** By message id: the chat that an open message was sent to, where another chat has been asked for since. */
  sentTo: z.record(z.string(), z.string()).optional(),
  /** A person suspended it. */
  suspended: z.boolean().optional(),
  /** It was `croft move` that did, so it may start again once its project stays or comes back. */
  isForMove: z.boolean().optional(),
  /** Croft started it and has not stopped it, so an exit is news. */
  running: z.boolean().optional(),
  /** The chat that its process was started in, until a chat of that process has been filed in the index. */
  startedIn: z.string().optional(),
  /** This chat of its own has been forgotten, and what its process left has yet to be erased. */
  erasing: z.string().optional(),
  /** Its project was moved while this process ran, and now has this key. */
  movedTo: z.string().optional(),
  failure: z
    .object({ at: z.number(), reason: z.string(), screen: z.string().optional(), needsTrust: z.boolean().optional() })
    .optional(),
  /** Failures in a row, which set the backoff. */
  failures: z.number().optional(),
  /** When it last died in the middle of a turn. */
  interruptedAt: z.number().optional(),
  /** The end of the last turn that the API refused for the account's sake, once that has been seen to. */
  cutAt: z.number().optional(),
  /** The same, once Claude Code's own wait for the end of that limit has been called off. */
  calledOffAt: z.number().optional(),
  /** The message whose turn last ended in an error of its own, which Retry sends again. */
  failedMessage: z.string().optional(),
  /** The message whose turn a person has stopped. */
  stoppedMessage: z.string().optional(),
  /** How often in a row it has been asked to go on after such a death. */
  redrives: z.number().optional(),
  /** Its chat, once that has a transcript. This outlives `.chats/`, so that a lost chat is noticed. */
  chat: z.string().optional(),
  /** How many agents stand between it and a person. */
  depth: z.number().optional(),
  /** The message that it was last given, for the hop limit. */
  answering: z.object({ start: z.string(), hops: z.number(), sender: z.string().optional() }).optional(),
  /** When a person last woke it or looked at it. */
  seenAt: z.number().optional(),
  /** The last event passed to CROFT_NOTIFY. */
  notified: z.string().optional(),
});

export type AgentRecord = z.infer<typeof recordSchema>;

/** All that its last post left has gone, but for the messages. */
export const isVacant = (record: AgentRecord): boolean => Object.keys(record).join() === 'keepsMessages';

const records = defineStore({
  path: 'agents/*.json',
  version: 2,
  migrations: { 2: ({ held, ...record }: { held?: boolean }) => ({ ...record, suspended: held }) },
  schema: recordSchema,
  onDamage: 'report',
});

/** Scratch files of the agent's current process. A container may write here, so the record is kept outside. */
export function runDir(stateDir: string, id: string): string {
  return join(stateDir, 'agents', id);
}

export function listRecordIds(stateDir: string): string[] {
  return records.names(stateDir);
}

export const hasRecord = (stateDir: string, id: string): boolean => existsSync(records.at(stateDir, id).path);

export function readRecord(stateDir: string, id: string): AgentRecord {
  return records.at(stateDir, id).read() ?? {};
}

/** A field set to undefined is removed. */
export async function updateRecord(
  stateDir: string,
  id: string,
  change: AgentRecord | ((record: AgentRecord) => AgentRecord),
): Promise<void> {
  await records.at(stateDir, id).update((record = {}) => ({
    ...record,
    ...(typeof change === 'function' ? change(record) : change),
  }));
}

export async function replaceRecord(stateDir: string, id: string, record: AgentRecord): Promise<void> {
  await records.at(stateDir, id).update(() => record);
}

/** For a caller that is about to remove or move it, and must get past a damaged one. */
export function salvageRecord(stateDir: string, id: string): AgentRecord | undefined {
  return records.at(stateDir, id).salvage();
}

export async function removeRecord(stateDir: string, id: string): Promise<void> {
  await rm(runDir(stateDir, id), { recursive: true, force: true });
  records.at(stateDir, id).remove();
}

/** Leaves only what people have asked of the agent, who may do so at this very moment. */
export async function keepRequestsOnly(stateDir: string, id: string): Promise<void> {
  await rm(runDir(stateDir, id), { recursive: true, force: true });
  await records
    .at(stateDir, id)
    .update(({ wake, sentTo, suspended, isForMove, post } = {}) =>
      wake || sentTo || suspended || post
        ? { wake, sentTo, suspended, isForMove, post: post && { ...post, recap: undefined } }
        : undefined,
    );
}

/** The chat that an agent has or last had open. A process's chat gets into the index only a moment after its start. */
export function openChatOf({ running, startedIn }: AgentRecord, filed: string | undefined): string | undefined {
  return (running ? startedIn : undefined) ?? filed;
}
