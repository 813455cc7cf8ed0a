/** Tells what an orphaned folder is now called: from git's history, or else from the renames that Croft has seen. */
import { join } from 'node:path';
import { parseProjectFile } from '../../../schema/parse.ts';
import type { Project } from '../../../schema/project.ts';
import { readBlobs } from '../../adapters/git/objects.ts';
import { resolveRef } from '../../adapters/git/refs.ts';
import { findRemoval } from '../../adapters/git/renames.ts';
import { cachedReads } from '../../adapters/state/cache.ts';
import { CHANGELOG_FILE, CLAUDE_FILE, fileIn, IGNORE_FILE } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';
import { findAlias } from './aliases.ts';

const MAX_RENAMES = 10;
const TELLING_KEYS = ['name', 'slug', 'summary', 'repo'] as const;

const cached = cachedReads<string[]>();

/** The project that one became, whose project.yaml has gone because it was renamed, or a rename was undone. */
export async function renamedTo(croft: Croft, key: string): Promise<Project | undefined> {
  const names = await cached(join(croft.root, key), (await resolveRef(croft, 'HEAD')) ?? '', () =>
    laterNames(croft, key),
  );
  const renamed = names.map((name) => croft.tree.get(name)).findLast((project) => project?.orphaned === false);
  const alias = renamed ? undefined : findAlias(croft, key);
  return alias === undefined ? renamed : croft.tree.get(alias);
}

async function laterNames(croft: Croft, key: string): Promise<string[]> {
  const names: string[] = [];
  while (names.length < MAX_RENAMES) {
    const next = await nextName(croft, names.at(-1) ?? key);
    if (next === undefined || names.includes(next)) break;
    names.push(next);
    if (croft.tree.read(next)?.orphaned === false) break;
  }
  return names;
}

async function nextName(croft: Croft, key: string): Promise<string | undefined> {
  const removal = await findRemoval(croft, fileIn(key));
  const moved = removal?.renames.find(({ from }) => from === fileIn(key));
  const name = moved?.to.split('/')[0];
  if (!removal || !moved || name === undefined || moved.to !== fileIn(name)) return undefined;

  // Any two project files are alike enough for git to pair them, even where one was deleted and another made.
  const seeded = [IGNORE_FILE, CHANGELOG_FILE, CLAUDE_FILE].map((file) => fileIn(key, file));
  const fileMoved = removal.renames.some(
    ({ from, to, exact }) => exact && from.startsWith(`${key}/`) && to.startsWith(`${name}/`) && !seeded.includes(from),
  );
  if (fileMoved) return name;
  const texts = await readBlobs(croft, [`${removal.commit}^:${moved.from}`, `${removal.commit}:${moved.to}`]);
  const [before, after] = texts.map((text) => parseProjectFile(key, moved.from, text ?? '').value);
  return before && after && areAlike(before, after) ? name : undefined;
}

type Telling = Partial<Record<(typeof TELLING_KEYS)[number], string>>;

/** Whether two project files could be those of one project under two slugs. */
export function areAlike(before: Telling, after: Telling): boolean {
  return TELLING_KEYS.some((field) => before[field] && before[field] === after[field]);
}
