import { randomUUID } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { resolveRef } from '../../../reconciler/adapters/git/refs.ts';
import { runGit } from '../../../reconciler/adapters/git/run.ts';
import { CHATS_REF } from '../../../reconciler/adapters/git/snapshots.ts';
import { KEEPERS } from '../../../reconciler/doors/keepers.ts';
import { followMoves } from '../../../reconciler/features/moves/follow.ts';
import { machine, type Workspace, workspace } from '../../support/backup.ts';

/** Machines that share a remote, the things that people and agents do on them, and what must then be so. */

export type Box = Workspace;

/** Everything that is written is one word of this form, so that it can be looked for anywhere. */
const WORD = /word\d+x/g;
export const wordsIn = (text: string) => new Set(text.match(WORD));

export function wordsOnDisk(box: Box, folder = '.') {
  const files = readdirSync(box.path(folder), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !/\/\.git(\/|$)/.test(entry.parentPath))
    .map((entry) => box.read(join(entry.parentPath, entry.name)));
  return wordsIn(files.join('\n'));
}

/** There are none before the first snapshot. Any other failure is thrown, or the model would expect too little. */
export async function wordsInSnapshot(box: Box) {
  const repo = { root: box.root, env: box.env };
  const tip = await resolveRef(repo, CHATS_REF);
  if (tip === undefined) return new Set<string>();
  const { stdout, stderr } = await runGit(repo, ['grep', '-hoaE', 'word[0-9]+x', tip], { accept: [1] });
  // Git exits with 1 for no match, but also goes on past an object that it cannot read.
  expect(stderr).toBe('');
  return wordsIn(stdout);
}

export async function openWorld(count: number) {
  const first = await workspace();
  first.write('shed/project.yaml', 'name: Shed\n');
  await first.commit();
  const remote = await first.publish();
  const machines = [first];
  for (let n = 1; n < count; n++) machines.push(await machine(`m${n}`, remote));
  // Or two machines that do the same thing in the same second make one commit, and git merges from there.
  for (const [n, box] of machines.entries()) box.env.TZ = `UTC+${n}`;
  for (const box of machines) await followMoves(box.open(), () => KEEPERS);
  let words = 0;
  return {
    remote,
    machines,
    /** Words that have been in a snapshot or a commit. */
    saved: new Set<string>(),
    /** Words that must never reach the remote. */
    secret: new Set<string>(),
    /** By family of chat. */
    said: new Map<string, string[]>(),
    forgotten: new Set<string>(),
    /** What was said in the first project named shed, and in the one that took its name. */
    inShed: { old: new Set<string>(), new: new Set<string>() },
    /** Some things are done once, so that machines do not conflict over them. */
    done: new Set<string>(),
    /** What has happened, for a sequence that fails. */
    log: [] as string[],
    word: () => `word${++words}x`,
    async freshClone() {
      const box = await machine(`clone-${randomUUID()}`, remote);
      expect(await box.pass()).toEqual([]);
      return box;
    },
  };
}

export type World = Awaited<ReturnType<typeof openWorld>>;
