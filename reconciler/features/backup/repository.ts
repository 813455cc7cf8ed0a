/** The data repository's own configuration, which a clone does not bring along, and its state. */
import { problemIn } from '../../../schema/problem.ts';
import { type ConfigEdit, editConfig, readConfig, valueOf } from '../../adapters/git/config.ts';
import { repoHold } from '../../adapters/git/hold.ts';
import { OURS_DRIVER } from '../../adapters/git/merge.ts';
import { gitPath } from '../../adapters/git/paths.ts';
import { pushEdits } from '../../adapters/git/push-setup.ts';
import { pushRemote } from '../../adapters/git/remote.ts';
import { chatsRefspec, pushedChatsRef } from '../../adapters/git/snapshots.ts';
import { FAILURE_KEPT_MS } from '../../adapters/state/cache.ts';
import type { Croft } from '../../croft.ts';
import { type Plan, rootController, type Step } from '../../loop/controller.ts';
import { usesOursDriver } from '../commits/index.ts';
import { ANSWER_KEPT_MS, audienceDir, describePublic, isRemotePublic, knownAudience } from './audience.ts';
import { installPushGuard, needsPushGuard } from './push-guard.ts';
import { readSources } from './snapshots/sources.ts';

interface Setup {
  edits: ConfigEdit[];
  /** When to ask who can read the remote, if that matters. */
  askAt?: number;
  publicRemote?: string;
  needsGuard?: boolean;
}

async function readSetup(croft: Croft): Promise<Setup> {
  const [config, { tip, snapshots }] = await Promise.all([readConfig(croft), readSources(croft)]);
  const driver =
    valueOf(config, OURS_DRIVER.key) === undefined && usesOursDriver(croft)
      ? [{ key: OURS_DRIVER.key, add: OURS_DRIVER.value }]
      : [];
  const remote = pushRemote(config);
  const withoutChats = [...driver, ...pushEdits(config, undefined)];
  if (tip === undefined || remote === undefined) return { edits: withoutChats };
  const audience = knownAudience(croft, config);
  if (!audience) return { edits: withoutChats, askAt: 0 };
  if (audience.isPublic) return { edits: withoutChats, publicRemote: remote };
  // Until the first push, the remote may have yet to be created, or this machine may have been offline.
  const isInUse = snapshots.some(({ ref }) => ref === pushedChatsRef(remote, croft.machine));
  return {
    edits: [...driver, ...pushEdits(config, chatsRefspec(croft.machine))],
    needsGuard: needsPushGuard(croft, config),
    askAt: isInUse ? undefined : audience.askedAt + ANSWER_KEPT_MS,
  };
}

/** A plain `git push` carries the chats only to a remote that is known to be private. */
export async function configureRepo(croft: Croft): Promise<void> {
  const { edits, needsGuard } = await readSetup(croft);
  if (needsGuard) await installPushGuard(croft);
  await editConfig(croft, edits);
}

/** Asks who can read the remote, as `isRemotePublic` does, and sets a plain `git push` up to match. */
export async function reviewRemote(croft: Croft, keptMs: number, signal?: AbortSignal): Promise<boolean> {
  const isPublic = await isRemotePublic(croft, keptMs, signal);
  await configureRepo(croft);
  return isPublic;
}

function planSetup({ edits, askAt = Infinity, publicRemote, needsGuard }: Setup, now: number): Plan {
  const keys = [...new Set(edits.map(({ key }) => key))].join(', ');
  const steps: Step[] = [];
  if (needsGuard)
    steps.push({
      kind: 'guard-push',
      description: 'Write the pre-push hook that guards the chats',
      run: installPushGuard,
      quiet: true,
    });
  if (edits.length > 0)
    steps.push({ kind: 'configure', description: `Set ${keys} in .git/config`, run: configureRepo });
  if (askAt <= now) {
    const run = (croft: Croft): Promise<boolean> => reviewRemote(croft, 0, croft.stopping);
    steps.push({
      kind: 'ask-remote',
      description: 'Ask whether anyone can read the remote',
      run,
      lane: 'probes',
      quiet: true,
    });
  }
  const { message, hint } = describePublic(publicRemote ?? '');
  return {
    steps,
    problems: publicRemote === undefined ? [] : [problemIn('.git/config', 'warning', 'public_remote', message, hint)],
    recheckAt: askAt > now && Number.isFinite(askAt) ? askAt : undefined,
  };
}

export const configController = rootController({
  name: 'git config',
  observe: readSetup,
  plan: planSetup,
  watch: ({ root, stateDir }) => [gitPath(root), audienceDir(stateDir)],
});

function planHold(reason: string | undefined, now: number): Plan {
  if (reason === undefined) return { steps: [] };
  const message = `${reason}, so Croft starts nothing by itself, and neither sweeps nor commits`;
  const hint =
    'Running agents are left alone. Croft carries on when "git status" shows a branch with nothing under way.';
  return {
    steps: [],
    problems: [problemIn('.git', 'warning', 'repository_busy', message, hint)],
    recheckAt: now + FAILURE_KEPT_MS,
  };
}

export const holdController = rootController({
  name: 'hold',
  observe: ({ root, env }) => repoHold(root, env),
  plan: planHold,
  watch: ({ root }) => [gitPath(root)],
});
