/** What the claim on a task means for this machine. */
import { join } from 'node:path';
import { isSameMachine } from '../../../schema/machine-status.ts';
import { keyOf } from '../../../schema/names.ts';
import { isHost, taskHostOf } from '../../../schema/project.ts';
import { hasEnded } from '../../../schema/task-status.ts';
import { parseTask, type TaskFile } from '../../../schema/task.ts';
import { hasEverHad, listEdits } from '../../adapters/git/log.ts';
import { readBlobs } from '../../adapters/git/objects.ts';
import { resolveRef } from '../../adapters/git/refs.ts';
import { cachedReads } from '../../adapters/state/cache.ts';
import type { Croft } from '../../croft.ts';
import { type ClaimTerms, listClaimsOfText, type TaskClaim } from '../claims/index.ts';
import { type FoundFile, readTaskFolder } from './files.ts';
import { versionOf } from './intent.ts';
import type { ClaimState, ObservedTask } from './observed.ts';
import { isOpen } from './record.ts';

const VERSIONS_SEARCHED = 30;

const histories = cachedReads<string[]>();

/** The versions of a task's file that git has, newest first. */
export async function readVersions(croft: Croft, path: string): Promise<TaskFile[]> {
  const head = (await resolveRef(croft, 'HEAD')) ?? '';
  const commits = await histories(join(croft.root, path), head, () => listEdits(croft, path, VERSIONS_SEARCHED));
  const versions = await readBlobs(
    croft,
    commits.map((commit) => `${commit}:${path}`),
  );
  return versions.map((text) => parseTask(path, text ?? ''));
}

export function termsOfClaim(machine: string | null, file: TaskFile, chat: string): ClaimTerms {
  return { machine, chat, round: file.entries.length, text: versionOf(file).text };
}

/** The file is as it was when it was claimed. */
const isFor = (claim: TaskClaim, file: TaskFile): boolean =>
  claim.round === file.entries.length && claim.text === versionOf(file).text;

const spent = cachedReads<boolean>();

/** Git shows that the run which it was for is over, or that another task has its name since. No time ever ends a claim. */
async function isSpent(croft: Croft, claim: TaskClaim, file: FoundFile): Promise<boolean> {
  if (isFor(claim, file)) return false;
  const stamp = [await resolveRef(croft, 'HEAD'), claim.serial, file.changedAt].join(' ');
  return spent(join(croft.root, file.path), stamp, async () => {
    const versions = await readVersions(croft, file.path);
    const first = versions.findLastIndex(({ chat, entries }) => chat === claim.chat && entries.length > claim.round);
    const isOver = versions.slice(0, first + 1).some(({ status }) => hasEnded(status));
    return isOver || (first >= 0 && file.chat === undefined);
  });
}

/** A trigger's tasks all have one text, and only the latest of them can be unknown here. */
const TWINS_SEARCHED = 3;

/**
 * A claim goes by names, which a person may change here before this machine has heard of the claim, or there before it has
 * heard of the rename. Such a claim is for the same text, under a name that has no file here, and by a run that no
 * commit here tells of. Gives the reason to wait.
 */
export async function findRenamedClaim(croft: Croft, task: ObservedTask, file: TaskFile): Promise<string | undefined> {
  const twins = (await listClaimsOfText(croft, versionOf(file).text)).filter(({ slug, claim }) => {
    const project = croft.tree.read(keyOf(slug));
    const isOwnName = keyOf(slug) === task.project.key && claim.task === task.name;
    const isOthers = claim.machine !== null && !isSameMachine(claim.machine, croft.machine) && isFor(claim, file);
    return isOthers && !isOwnName && !(project && readTaskFolder(project).paths.has(claim.task));
  });
  for (const { slug, claim } of twins.slice(-TWINS_SEARCHED))
    if (!(await hasEverHad(croft, claim.chat, '*.md')))
      return `it has been claimed by ${claim.machine}, as ${slug}/${claim.task}. "croft sync" brings its outcome`;
  return undefined;
}

/** Where it is to run. Its branch and its chat are where it began. */
export function hostOf({ project, file, record }: ObservedTask, machine: string): string | undefined {
  return file?.host ?? (record ? machine : file?.machine) ?? taskHostOf(project, machine);
}

export async function claimStateOf(croft: Croft, task: ObservedTask): Promise<ClaimState | undefined> {
  const { claim, record, file, intent } = task;
  const isNews = claim !== undefined && claim.serial > (record?.claim ?? 0);
  const isOwn = isSameMachine(claim?.machine, croft.machine);
  if (isNews && !isOwn && claim.machine !== null) {
    if (record) return 'lost';
    return intent === 'queued' && file && (await isSpent(croft, claim, file)) ? 'free' : 'taken';
  }
  const isFresh = isNews && isOwn && file?.readable === true && claim.round === file.entries.length;
  const isWanted = intent === 'queued' && isHost(hostOf(task, croft.machine), croft.machine);
  if (isFresh && !isWanted && !(record && isOpen(record))) return 'unused';
  return intent === 'queued' ? (isFresh && isFor(claim, file) ? 'won' : 'free') : undefined;
}
