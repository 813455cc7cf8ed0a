/** The branch `croft/claims` of the workspace's remote has a file for each project, with a line for each task. */

import { join } from 'node:path';
import pRetry from 'p-retry';
import * as z from 'zod';
import { CroftError } from '../../../schema/error.ts';
import { isSameMachine } from '../../../schema/machine-status.ts';
import { keyOf, slugOf } from '../../../schema/names.ts';
import { readConfig } from '../../adapters/git/config.ts';
import { isOutrun, retryLocked } from '../../adapters/git/errors.ts';
import { commitTree, editTree, readBlobs, storeText } from '../../adapters/git/objects.ts';
import { resolveRef } from '../../adapters/git/refs.ts';
import { pushRemote, upstreamOf } from '../../adapters/git/remote.ts';
import { isRepo } from '../../adapters/git/repos.ts';
import { git } from '../../adapters/git/run.ts';
import { CHATS_REF, chatsBranch, listSnapshots } from '../../adapters/git/snapshots.ts';
import { cachedReads } from '../../adapters/state/cache.ts';
import { withLock } from '../../adapters/state/lock.ts';
import type { Croft } from '../../croft.ts';
import { hasMachines } from '../machines/index.ts';

const BRANCH = 'croft/claims';
const MAX_RACES = 20;

const claimSchema = z.looseObject({
  task: z.string(),
  /** Null once it has been given back unused. */
  machine: z.string().nullable(),
  /** Goes up each time that the task is claimed. */
  serial: z.number(),
  chat: z.string(),
  /** How many entries the task's file had then, and a fingerprint of its text. */
  round: z.number(),
  text: z.string(),
});

export type TaskClaim = z.infer<typeof claimSchema>;
export type Claims = ReadonlyMap<string, TaskClaim>;
export type ClaimTerms = Pick<TaskClaim, 'machine' | 'chat' | 'round' | 'text'>;

const fileOf = (key: string): string => `${slugOf(key)}.jsonl`;
const trackingOf = (remote: string): string => `refs/remotes/${remote}/${BRANCH}`;

/** Undefined until the workspace has been pushed: no other machine can have it, and a host takes its first branch for the main one. */
async function findRemote(croft: Croft): Promise<string | undefined> {
  if (!isRepo(croft.root)) return undefined;
  const config = await readConfig(croft);
  const remote = pushRemote(config);
  if (remote === undefined) return undefined;
  for (const branch of [BRANCH, upstreamOf(config)?.branch, 'HEAD'])
    if (branch !== undefined && (await resolveRef(croft, `refs/remotes/${remote}/${branch}`))) return remote;
  return undefined;
}

function parseClaims(key: string, text = ''): Claims {
  try {
    const claims = text.split('\n').flatMap((line) => (line === '' ? [] : claimSchema.parse(JSON.parse(line))));
    return new Map(claims.map((claim) => [claim.task, claim]));
  } catch {
    throw new CroftError(
      'invalid',
      `${fileOf(key)} on the branch ${BRANCH} is damaged`,
      'Revert the commit that did that.',
    );
  }
}

const cached = cachedReads<Claims>();

function claimsAt(croft: Croft, key: string, tip: string | undefined): Promise<Claims> {
  return cached(`${croft.root} ${key}`, tip ?? '', async () =>
    parseClaims(key, tip && (await readBlobs(croft, [`${tip}:${fileOf(key)}`]))[0]),
  );
}

/** As of the last fetch. Undefined where the workspace is shared with nobody, and tasks need none. */
export async function readClaims(croft: Croft, key: string): Promise<Claims | undefined> {
  const remote = await findRemote(croft);
  return remote === undefined ? undefined : claimsAt(croft, key, await resolveRef(croft, trackingOf(remote)));
}

/** The claims of all projects that are for a task with this text, as of the last fetch. */
export async function listClaimsOfText(croft: Croft, text: string): Promise<{ slug: string; claim: TaskClaim }[]> {
  const remote = await findRemote(croft);
  const tip = remote === undefined ? undefined : await resolveRef(croft, trackingOf(remote));
  if (tip === undefined) return [];
  const args = ['grep', '-z', '--no-line-number', '--no-column', '--no-color', '-F', '-e', `"text":"${text}"`, tip];
  const lines = await git(croft, args, { accept: [1] });
  return [...lines.matchAll(/^\w+:(.+)\.jsonl\0(.*)$/gm)].flatMap(([, slug = '', line]) =>
    [...parseClaims(keyOf(slug), line).values()].map((claim) => ({ slug, claim })),
  );
}

/** Whether another machine is known to use the workspace: it is listed, or has pushed chats or claimed a task here. */
export async function isShared(croft: Croft, key: string): Promise<boolean> {
  const claims = [...((await readClaims(croft, key))?.values() ?? [])];
  const isOthers = ({ machine }: TaskClaim): boolean => machine !== null && !isSameMachine(machine, croft.machine);
  if (hasMachines(croft) || claims.some(isOthers)) return true;
  const own = chatsBranch(croft.machine);
  return (await listSnapshots(croft)).some(({ ref }) => ref !== CHATS_REF && !ref.endsWith(`/${own}`));
}

/** A pattern, since git takes a branch that is not there for an error. */
async function fetchFrom(croft: Croft, remote: string): Promise<void> {
  const flags = ['--no-tags', '--prune', '--no-prune-tags', '--no-write-fetch-head', '--no-auto-maintenance'];
  const refspec = `+refs/heads/${BRANCH}*:${trackingOf(remote)}*`;
  await retryLocked(() =>
    git(croft, ['fetch', ...flags, '--', remote, refspec], { signal: croft.stopping, patience: 0.5 }),
  );
}

/** As the remote has them now. */
export async function fetchClaims(croft: Croft, key: string): Promise<Claims | undefined> {
  const remote = await findRemote(croft);
  if (remote !== undefined) await fetchFrom(croft, remote);
  return readClaims(croft, key);
}

/** The remote takes it only if nobody has pushed since `tip`. It holds nothing of the person's, so their hook is not run. */
async function pushClaim(
  croft: Croft,
  remote: string,
  key: string,
  tip: string | undefined,
  ...added: [TaskClaim, ...TaskClaim[]]
): Promise<void> {
  const [claim] = added;
  const claims = new Map([...(await claimsAt(croft, key, tip)), ...added.map((each) => [each.task, each] as const)]);
  const oid = await storeText(croft, [...claims.values()].map((each) => `${JSON.stringify(each)}\n`).join(''));
  const message = `${claim.machine === null ? 'Release' : 'Claim'} ${slugOf(key)}/${claim.task} on ${croft.machine} [skip ci]`;
  const commit = await commitTree(
    croft,
    await editTree(croft, tip, [{ path: fileOf(key), oid }]),
    tip ? [tip] : [],
    message,
  );
  const args = [
    'push',
    '--no-verify',
    '--no-signed',
    '--no-follow-tags',
    '--',
    remote,
    `${commit}:refs/heads/${BRANCH}`,
  ];
  await git(croft, args, { signal: croft.stopping, patience: 0.5 });
  // A clone of one branch does not follow the push by itself.
  if ((await resolveRef(croft, trackingOf(remote))) === tip) await fetchFrom(croft, remote);
}

/** Tries again while another machine's push comes first. */
function untilWon<Result>(croft: Croft, attempt: (count: number) => Promise<Result>): Promise<Result> {
  const options = { retries: MAX_RACES, minTimeout: 20, maxTimeout: 500, randomize: true };
  return withLock(join(croft.stateDir, 'locks', 'claims'), () =>
    pRetry(attempt, { ...options, shouldRetry: ({ error }) => isOutrun(error) }),
  );
}

/**
 * Sets a task's claim, if that is still the one with the serial `seen`. `mayClaim` is asked after each fetch. Says
 * whether it has. After a throw the push may have got through all the same, which the next fetch shows.
 */
export async function swapClaim(
  croft: Croft,
  key: string,
  task: string,
  seen: number | undefined,
  terms: ClaimTerms,
  mayClaim = async (): Promise<boolean> => true,
): Promise<boolean> {
  const remote = await findRemote(croft);
  if (remote === undefined) throw new CroftError('conflict', 'The workspace has no remote', 'Add one, and push to it.');
  const attempt = async (count: number): Promise<boolean> => {
    if (count > 1) await fetchFrom(croft, remote);
    const tip = await resolveRef(croft, trackingOf(remote));
    if ((await claimsAt(croft, key, tip)).get(task)?.serial !== seen || !(await mayClaim())) return false;
    const { machine, chat, round, text } = terms;
    await pushClaim(croft, remote, key, tip, { task, machine, serial: (seen ?? 0) + 1, chat, round, text });
    return true;
  };
  return untilWon(croft, attempt);
}

/**
 * Claims each of these issues, by its address, that no machine has claimed before. Gives those that are this machine's.
 * Such a claim never ends, so an issue becomes a task only once.
 */
export async function claimIssues(croft: Croft, key: string, urls: string[]): Promise<string[]> {
  const remote = await findRemote(croft);
  if (remote === undefined || urls.length === 0) return urls;
  return untilWon(croft, async () => {
    await fetchFrom(croft, remote);
    const tip = await resolveRef(croft, trackingOf(remote));
    const claims = await claimsAt(croft, key, tip);
    const terms = { machine: croft.machine, serial: 1, chat: '', round: 0, text: '' };
    const [first, ...rest] = urls.filter((url) => !claims.has(url)).map((task) => ({ task, ...terms }));
    if (first) await pushClaim(croft, remote, key, tip, first, ...rest);
    return urls.filter((url) => isSameMachine((claims.get(url) ?? terms).machine, croft.machine));
  });
}
