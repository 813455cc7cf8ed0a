/**
 * A home folder for one run of an engine. The engine's own folders are empty but for copies of its settings, and all else
 * is a link to the person's. So confined code can neither read their chats nor leave anything that their own runs would load.
 */
import { existsSync, lstatSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import type { EngineSpec } from '../../../schema/engines.ts';
import type { Command } from '../shell/environment.ts';
import { isInside, listNames, makeDir, staysInside } from '../state/disk.ts';
import { discard } from '../state/scratch.ts';

/** The variables by which a person moves a folder out of their home. */
const MOVED = {
  CODEX_HOME: '.codex',
  XDG_CONFIG_HOME: '.config',
  XDG_DATA_HOME: '.local/share',
  XDG_STATE_HOME: '.local/state',
  XDG_CACHE_HOME: '.cache',
};

export interface Home {
  env: Command['env'];
  /** Its own folders, and the login that it shares. */
  write: string[];
  /** The person's files that it has been given. */
  lent: string[];
}

const fromHome = (path: string): string => path.slice('~/'.length);

export async function makeHome(own: string, spec: EngineSpec, env: Command['env'], home: string): Promise<Home> {
  const files = [...spec.settings, ...(spec.login === undefined ? [] : [spec.login])].map(fromHome);
  const folders = [...new Set([...spec.state.map(fromHome), ...files.map(dirname)])].filter((path) => path !== '.');
  const moved = Object.entries(MOVED).filter(
    ([name, top]) => env[name] && folders.some((each) => isInside(`/${top}`, `/${each}`)),
  );
  function sourceOf(path: string): string {
    const [name = 'HOME', folder = '.'] = moved.find(([, each]) => isInside(`/${each}`, `/${path}`)) ?? [];
    return join(env[name] ?? home, relative(folder, path));
  }

  /** `dir` lies above one of the engine's folders. */
  function link(dir: string): void {
    const below = folders.filter((folder) => isInside(join('/', dir), `/${folder}`));
    const ways = new Set(below.map((folder) => relative(dir, folder).split('/')[0] ?? ''));
    mkdirSync(join(own, dir), { recursive: true });
    for (const name of listNames(join(own, dir)))
      if (lstatSync(join(own, dir, name)).isSymbolicLink()) rmSync(join(own, dir, name));
    for (const name of listNames(sourceOf(dir)).filter((each) => !ways.has(each)))
      if (!existsSync(join(own, dir, name))) symlinkSync(sourceOf(join(dir, name)), join(own, dir, name));
    for (const name of ways) if (!folders.includes(join(dir, name))) link(join(dir, name));
  }

  // Of two folders within each other, the last run could have made the inner one a link.
  if (!folders.every((folder) => staysInside(own, folder))) await discard(own);
  makeDir(own);
  link('.');
  for (const folder of folders) mkdirSync(join(own, folder), { recursive: true });
  for (const file of files) rmSync(join(own, file), { recursive: true, force: true });
  const lent = files.filter((file) => existsSync(sourceOf(file)));
  const shared = lent.filter((file) => `~/${file}` === spec.login);
  for (const file of lent)
    if (shared.includes(file)) symlinkSync(sourceOf(file), join(own, file));
    else await cp(sourceOf(file), join(own, file), { recursive: true, dereference: true });
  return {
    env: { HOME: own, ...Object.fromEntries(moved.map(([name, folder]) => [name, join(own, folder)])) },
    write: [
      ...[...folders, ...lent.filter((file) => dirname(file) === '.')].map((path) => join(own, path)),
      ...shared.map(sourceOf),
    ],
    lent: lent.map(sourceOf),
  };
}
