/**
 * `backup.chats: false` sticks. An older commit or a stash can bring `true` back without the person meaning it, so only
 * a new commit that turns it on, or their word, lets the chats into a snapshot again.
 */

import { existsSync } from 'node:fs';
import * as z from 'zod';
import { CroftError } from '../../../../schema/error.ts';
import { inherit } from '../../../../schema/inherit.ts';
import { keyOf, ROOT_KEY, slugOf } from '../../../../schema/names.ts';
import { parseProjectFile, parseSettings } from '../../../../schema/parse.ts';
import type { Project } from '../../../../schema/project.ts';
import { repoHold } from '../../../adapters/git/hold.ts';
import { listCommits } from '../../../adapters/git/log.ts';
import { readBlobs } from '../../../adapters/git/objects.ts';
import { resolveRef } from '../../../adapters/git/refs.ts';
import { literally } from '../../../adapters/git/status.ts';
import { cachedReads } from '../../../adapters/state/cache.ts';
import { defineStore, type StoreFile } from '../../../adapters/state/store.ts';
import { chatsDir, fileIn, SETTINGS_FILE } from '../../../adapters/tree/layout.ts';
import type { Croft } from '../../../croft.ts';
import { projectController, type Step } from '../../../loop/controller.ts';
import { isOutlived, isSameProject } from '../../identity/index.ts';
import type { Keeper } from '../../moves/index.ts';
import { readSources } from './sources.ts';

const kept = defineStore({
  path: 'backup/private/*.json',
  version: 1,
  /** The commits at which the setting was seen off, the latest first. What they descend from is not new. */
  schema: z.object({ heads: z.array(z.string()) }),
  onDamage: 'report',
});

const MAX_HEADS = 50;

const fileOf = ({ stateDir }: Pick<Croft, 'stateDir'>, key: string): StoreFile<{ heads: string[] }> =>
  kept.at(stateDir, slugOf(key));

/** What two committed files say of a project. */
function versionIn(
  key: string,
  projectText: string | undefined,
  settingsText = '',
): { chats: boolean; started?: string } | undefined {
  if (projectText === undefined && key !== ROOT_KEY) return undefined;
  const own = parseProjectFile(key, fileIn(key), projectText ?? '').value;
  const { backup } = inherit(own, parseSettings(SETTINGS_FILE, settingsText).value.defaults, false);
  return { chats: backup.chats, started: own.started };
}

/** A commit in which another project takes over the name turns nothing on, though the file reads the same. */
async function wasTurnedOnSince(croft: Croft, key: string, heads: string[]): Promise<boolean> {
  const files = [fileIn(key), SETTINGS_FILE];
  const [touching, adding] = await Promise.all([
    listCommits(croft, files.map(literally), { since: heads }),
    listCommits(croft, [`:(glob)${fileIn('*')}`], { since: heads, kind: 'A' }),
  ]);
  const commits = touching.map(({ id }) => id).filter((id) => !adding.some((each) => each.id === id));
  const texts = await readBlobs(
    croft,
    commits.flatMap((id) => [`${id}^`, id].flatMap((at) => files.map((file) => `${at}:${file}`))),
  );
  return commits.some((_, index) => {
    const [before, after] = [index * 4, index * 4 + 2].map((at) => versionIn(key, texts[at], texts[at + 1]));
    return before?.chats === false && after?.chats === true && isSameProject(before, after);
  });
}

const cached = cachedReads<boolean>();

/** For a project whose files say that its chats are backed up. If anything is in doubt, they are not. */
export async function isKeptPrivate(croft: Croft, { key }: Project): Promise<boolean> {
  const file = fileOf(croft, key);
  if (!existsSync(file.path)) return false;
  const { heads = [] } = file.salvage() ?? {};
  if (heads.length === 0) return true;
  const stamp = `${heads.join()} ${await resolveRef(croft, 'HEAD')}`;
  return !(await cached(file.path, stamp, () => wasTurnedOnSince(croft, key, heads)).catch(() => false));
}

/** Whether the project is seen with the setting off, and that is not yet on record for this commit. */
async function isNewlyPrivate(croft: Croft, project: Project): Promise<boolean> {
  if (project.backup.chats || project.orphaned || project.held !== undefined) return false;
  // Where off is the rule for all, a project with no chats needs no record.
  if (!croft.tree.settings.defaults.backup?.chats && !existsSync(chatsDir(project))) return false;
  const file = fileOf(croft, project.key);
  if (!existsSync(file.path)) return true;
  return (
    file.salvage()?.heads[0] !== (await resolveRef(croft, 'HEAD')) &&
    (await repoHold(croft.root, croft.env)) === undefined
  );
}

export async function notePrivacy(croft: Croft, project: Project): Promise<void> {
  if (!(await isNewlyPrivate(croft, project))) return;
  const file = fileOf(croft, project.key);
  const head = await resolveRef(croft, 'HEAD');
  const heads = new Set([...(head === undefined ? [] : [head]), ...(file.salvage()?.heads ?? [])]);
  await file.write({ heads: [...heads].slice(0, MAX_HEADS) });
}

/** Takes the record along between the state folder and an entry of the trash. */
export async function copyPrivacy(from: string, to: string, key: string): Promise<void> {
  const source = fileOf({ stateDir: from }, key);
  if (existsSync(source.path)) await fileOf({ stateDir: to }, key).write(source.salvage() ?? { heads: [] });
}

/** The person's word that a project's chats may be backed up again. */
export async function includeChats(croft: Croft, key: string): Promise<void> {
  if (isOutlived((await readSources(croft)).endings, key))
    throw new CroftError(
      'conflict',
      `${slugOf(key)} may still hold the chats of an earlier project of its name`,
      'Run "croft sync" first.',
    );
  if (!croft.tree.require(key).backup.chats) {
    throw new CroftError(
      'conflict',
      `backup.chats is off for ${slugOf(key)}`,
      `Set it to true in ${fileIn(key)} first.`,
    );
  }
  fileOf(croft, key).remove();
}

export const privacyController = projectController({
  name: 'privacy',
  observe: isNewlyPrivate,
  plan(project, isNew) {
    const description = `Note that the chats of ${slugOf(project.key)} are private`;
    const step: Step = {
      kind: 'keep-private',
      description,
      quiet: true,
      isBookkeeping: true,
      run: (croft) => notePrivacy(croft, project),
    };
    return { steps: isNew ? [step] : [] };
  },
});

export const privacyKeeper: Keeper = {
  keys: ({ stateDir }) => kept.names(stateDir).map(keyOf),
  move: (croft, from, to) => fileOf(croft, from).moveTo(fileOf(croft, to)),
  forget: async (croft, key) => fileOf(croft, key).remove(),
};
