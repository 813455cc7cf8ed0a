/**
 * Chats that a project already has when Croft first sees it are not swept by themselves: adopting a folder with years
 * of them must not start a run of model calls.
 */
import { existsSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { handleOf } from '../../../schema/names.ts';
import type { Project } from '../../../schema/project.ts';
import { listTranscripts } from '../../claude/transcripts/files.ts';
import type { Croft } from '../../croft.ts';
import { readJson, writeJson } from '../../state/json.ts';
import { chatsDir } from '../../tree/layout.ts';
import { projectController, rootController } from '../controller.ts';
import { sweepStateFile } from './sweep/state.ts';
import { setAsideChats } from './sweep/unswept.ts';
import { triggerStateFile } from './triggers/state.ts';

const savedSchema = z.array(z.tuple([z.string(), z.number()]));

/** The projects seen so far. One file holds them all, so that meeting ten thousand is one write. */
class Sightings {
  readonly #file: string;
  /** By key, the inode of the project's folder, by which it is known again after a `mv`. */
  readonly #inodes: Map<string, number>;
  unsaved = false;

  constructor(stateDir: string) {
    this.#file = join(stateDir, 'seen.json');
    this.#inodes = new Map(readJson(this.#file, savedSchema));
  }

  has({ key }: Project): boolean {
    return this.#inodes.has(key);
  }

  wasMoved({ dir }: Project): boolean {
    return [...this.#inodes.values()].includes(statSync(dir).ino);
  }

  add({ key, dir }: Project): void {
    this.#inodes.set(key, statSync(dir).ino);
    this.unsaved = true;
  }

  keysBeyond(projects: Project[]): string[] {
    if (this.#inodes.size === projects.length && !this.unsaved) return [];
    const keys = new Set(projects.map(({ key }) => key));
    return [...this.#inodes.keys()].filter((key) => !keys.has(key));
  }

  async save(without: string[]): Promise<void> {
    for (const key of without) this.#inodes.delete(key);
    const saved = [...this.#inodes];
    await writeJson(this.#file, saved);
    this.unsaved = saved.length !== this.#inodes.size;
  }
}

const sightings = new WeakMap<Croft['tree'], Sightings>();

export function sightingsOf({ tree, stateDir }: Croft): Sightings {
  const known = sightings.get(tree) ?? new Sightings(stateDir);
  sightings.set(tree, known);
  return known;
}

export const firstSightController = projectController({
  name: 'first sight',
  observe(croft, project) {
    const seen = sightingsOf(croft);
    if (seen.has(project)) return [];
    const transcripts = listTranscripts(chatsDir(project));
    if (transcripts.length > 0 && !seen.wasMoved(project)) return transcripts;
    seen.add(project);
    return [];
  },
  plan(project, transcripts) {
    if (transcripts.length === 0) return { steps: [] };
    const run = async (croft: Croft): Promise<void> => {
      await setAsideChats(project.dir, transcripts);
      sightingsOf(croft).add(project);
    };
    return { steps: [{ description: `Leave the earlier chats of ${handleOf(project.key)} to "croft sweep"`, run }] };
  },
});

/** A later project of the same name must not inherit a deleted one's runs, failures and queue. */
async function saveSightings(croft: Croft, gone: string[]): Promise<void> {
  for (const key of gone) {
    rmSync(sweepStateFile(croft.stateDir, key), { force: true });
    rmSync(triggerStateFile(croft.stateDir, key), { force: true });
  }
  await sightingsOf(croft).save(gone);
}

export const sightingsController = rootController({
  name: 'sightings',
  observe(croft) {
    if (!croft.reconciling) return { unsaved: false, gone: [] };
    const seen = sightingsOf(croft);
    const gone = seen.keysBeyond(croft.tree.all()).filter((key) => !existsSync(join(croft.root, key)));
    return { unsaved: seen.unsaved, gone };
  },
  plan({ unsaved, gone }) {
    const step = {
      description: 'Note which projects have been seen',
      quiet: true,
      run: (croft: Croft) => saveSightings(croft, gone),
    };
    return { steps: unsaved || gone.length > 0 ? [step] : [] };
  },
});
