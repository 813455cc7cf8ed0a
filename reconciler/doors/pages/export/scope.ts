/** What an export holds. A route outside it gets no link, and so is never rendered. */
import { accessSync, constants } from 'node:fs';
import { join, relative } from 'node:path';
import { isLikeProjectFile } from '../../../../schema/credentials.ts';
import { CroftError } from '../../../../schema/error.ts';
import { ROOT_KEY } from '../../../../schema/names.ts';
import type { Project } from '../../../../schema/project.ts';
import { realPath } from '../../../adapters/state/disk.ts';
import { type Located, tryLocate } from '../../../adapters/tree/browse.ts';
import type { Croft } from '../../../croft.ts';
import type { Route } from '../routes.ts';
import { findIgnoredFolders, listExportable } from './exportable.ts';

export interface ScopeOptions {
  public?: boolean;
  chats?: boolean;
}

export interface Scope {
  projects: Map<string, Project>;
  /** The route under which the export holds this one, if it does. */
  place: (route: Route) => Route | undefined;
  fileOf: (key: string, path: string) => Located | undefined;
  /** Whether a page may show the text of a project's file, whatever its size. */
  mayQuote: (key: string, path: string) => boolean;
  /** The absolute paths of all that may be exported. */
  exportable: Set<string>;
  /** What a person would expect to find and will not, and why. It grows as files are asked for. */
  omissions: Set<string>;
}

export const MAX_FILE_BYTES = 50_000_000;
const SERVED_ONLY = ['manage', 'status', 'usage', 'create', 'selector', 'request', 'agent'];
const ABOUT_THIS_MACHINE = ['changes', 'history', 'triggers', 'settings'];

/** The root is never public: its notes, files and chats are about all the other projects. */
function isPublished({ key, visibility }: Project): boolean {
  return key !== ROOT_KEY && visibility === 'public';
}

export async function defineScope(croft: Croft, out: string, options: ScopeOptions): Promise<Scope> {
  const wanted = croft.tree.all().filter((project) => !options.public || isPublished(project));
  const folders = new Set([croft.root, ...wanted.flatMap(({ dir, contentDir }) => [dir, contentDir])]);
  const ignored = await findIgnoredFolders(croft.env, [...folders]);
  if (ignored.has(croft.root)) {
    const message = `The repository at ${ignored.get(croft.root)} ignores the whole workspace`;
    const hint =
      'An export holds nothing that git ignores. Exempt the workspace there, or export from a clone elsewhere.';
    throw new CroftError('conflict', message, hint);
  }
  const omissions = new Set([...ignored].map(([dir, repo]) => `${dir}, which the repository at ${repo} ignores`));
  const chosen = wanted.filter(({ dir }) => !ignored.has(dir));
  const projects = new Map(chosen.map((project) => [project.key, project]));
  const exportable = await listExportable(
    croft.env,
    chosen.map(({ contentDir }) => contentDir),
    realPath(out),
  );

  const find = (key: string, path: string): Located | undefined => {
    const base = projects.get(key)?.contentDir;
    const found = base === undefined ? undefined : tryLocate(base, path);
    if (base === undefined || !found || !isReadable(found.file)) return undefined;
    const asked = join(base, found.path);
    // A link to a folder can make a circle, which a crawl would never leave.
    if (asked !== found.file && found.stats.isDirectory()) return undefined;
    const isAllowed = (file: string): boolean =>
      exportable.has(file) && !(options.public && isLikeProjectFile(relative(base, file)));
    return isAllowed(asked) && isAllowed(found.file) ? found : undefined;
  };
  const fileOf = (key: string, path: string): Located | undefined => {
    const found = find(key, path);
    if (!found || found.stats.size <= MAX_FILE_BYTES) return found;
    omissions.add(`${relative(croft.root, found.file)} is over 50 MB`);
    return undefined;
  };

  const place = (route: Route): Route | undefined => {
    if (SERVED_ONLY.includes(route.view)) return undefined;
    if (!('key' in route)) return route;
    if (route.view === 'history' && route.skip !== undefined) return undefined;
    // No export holds a checkout's source.
    if ('file' in route) return undefined;
    if ('path' in route) {
      const [folder = '', ...rest] = route.path.split('/');
      const inProject = route.key === ROOT_KEY && folder !== '' && croft.tree.get(folder);
      if (inProject) return place({ ...route, key: folder, path: rest.join('/') });
      const found = fileOf(route.key, route.path);
      return found && (route.view === 'files' || found.stats.isFile()) ? { ...route, path: found.path } : undefined;
    }
    if (route.view.startsWith('chat') ? !options.chats : options.public && ABOUT_THIS_MACHINE.includes(route.view))
      return undefined;
    return projects.has(route.key) ? route : undefined;
  };
  return { projects, place, fileOf, mayQuote: (key, path) => find(key, path) !== undefined, exportable, omissions };
}

function isReadable(file: string): boolean {
  try {
    accessSync(file, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}
