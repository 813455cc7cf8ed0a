/** The site's addresses, to and from data. */
import { agentPath, requestPath } from '../../../schema/addresses.ts';
import { ROOT_KEY, slugOf } from '../../../schema/names.ts';

export const TABS = [
  'overview',
  'tasks',
  'changelog',
  'chats',
  'files',
  'changes',
  'history',
  'triggers',
  'settings',
] as const;
export type Tab = (typeof TABS)[number];

const TOP_PATHS = {
  home: '',
  manage: 'manage/',
  status: 'status/',
  usage: 'usage/',
  backlog: 'tasks/',
  search: 'search/',
  create: 'new/',
  selector: 'switch/',
} as const;

type OneEach<View extends string, Fields> = { [Each in View]: { view: Each } & Fields }[View];

export type WorkspaceRoute =
  | OneEach<Exclude<Tab, 'files' | 'history'>, { key: string }>
  | { view: 'history'; key: string; skip?: number }
  | { view: 'files'; key: string; path: string }
  | OneEach<'task' | 'task-log' | 'agent', { key: string; name: string }>
  | { view: 'task-commit'; key: string; name: string; id: string }
  /** A page of one file's diff: of a task, or in a place that the Changes page lists. `page` is in the query. */
  | OneEach<'task-diff' | 'change', { key: string; name: string; file: string; page?: number }>
  | { view: 'chat'; key: string; id: string; before?: number };
export type PageRoute =
  WorkspaceRoute | OneEach<keyof typeof TOP_PATHS, { query?: string }> | { view: 'request'; id: string };
/** A file's own bytes, to show in place or to save. */
export type BytesRoute = OneEach<'raw' | 'download', { key: string; path: string }>;
export type Route = PageRoute | BytesRoute | { view: 'asset'; path: string };

/** Relative to the site's base, and not yet percent-encoded. */
export function pathOf(route: Route): string {
  if (route.view === 'asset') return `assets/${route.path}`;
  if (route.view === 'request') return requestPath(route.id).slice(1);
  if (!('key' in route)) return TOP_PATHS[route.view];
  const base = route.key === ROOT_KEY ? 'root/' : `p/${route.key}/`;
  if (route.view === 'agent') return agentPath(slugOf(route.key), route.name).slice(1);
  if (route.view === 'overview') return base;
  if (route.view === 'chat') return `${base}chats/${route.id}/${route.before === undefined ? '' : `${route.before}/`}`;
  if (route.view === 'task') return `${base}tasks/${route.name}/`;
  if (route.view === 'task-log') return `${base}logs/${route.name}/`;
  if (route.view === 'task-commit') return `${base}commits/${route.name}/${route.id}/`;
  if ('file' in route) return `${base}${route.view === 'change' ? 'changes' : 'tasks'}/${route.name}/${route.file}`;
  if (route.view === 'history' && route.skip !== undefined) return `${base}history/${route.skip}/`;
  return `${base}${route.view}/${'path' in route ? route.path : ''}`;
}

export function encodePath(path: string): string {
  return path.split('/').map(encodeURIComponent).join('/');
}

/** Undefined for an address that the site does not have. The final slash is optional. */
export function parseRoute(pathname: string, query?: string): Route | undefined {
  const names = decodeNames(pathname);
  if (!names) return undefined;
  const [first = '', ...rest] = names;
  if (first === 'root') return parseWorkspace(ROOT_KEY, rest);
  if (first === 'p') return rest[0] === undefined ? undefined : parseWorkspace(rest[0], rest.slice(1));
  if (first === 'requests' && rest.length === 1) return { view: 'request', id: rest.join('') };
  if (first === 'assets') return { view: 'asset', path: rest.join('/') };
  const views = Object.keys(TOP_PATHS) as (keyof typeof TOP_PATHS)[];
  const view = views.find((each) => TOP_PATHS[each].replace('/', '') === first);
  return view && rest.length === 0 ? { view, query } : undefined;
}

function decodeNames(pathname: string): string[] | undefined {
  try {
    return pathname.split('/').filter(Boolean).map(decodeURIComponent);
  } catch {
    return undefined;
  }
}

function parseWorkspace(key: string, [name = 'overview', ...rest]: string[]): Route | undefined {
  if (name === 'files' || name === 'raw' || name === 'download') return { view: name, key, path: rest.join('/') };
  if (name === 'history' && /^\d{1,9}$/.test(rest.join('/'))) return { view: name, key, skip: Number(rest[0]) };
  const [id, before] = rest;
  const file = rest.slice(1).join('/');
  if (name === 'agents' && id !== undefined && file === '') return { view: 'agent', key, name: id };
  if (name === 'tasks' && id !== undefined)
    return file === '' ? { view: 'task', key, name: id } : { view: 'task-diff', key, name: id, file };
  if (name === 'logs' && id !== undefined && file === '') return { view: 'task-log', key, name: id };
  if (name === 'commits' && id !== undefined && file !== '') return { view: 'task-commit', key, name: id, id: file };
  if (name === 'changes' && id !== undefined && file !== '') return { view: 'change', key, name: id, file };
  if (name === 'chats' && id !== undefined) {
    if (rest.length > 2 || !/^\d*$/.test(before ?? '')) return undefined;
    return { view: 'chat', key, id, before: before === undefined ? undefined : Number(before) };
  }
  const view = TABS.find((tab) => tab === name);
  return view && view !== 'files' && rest.length === 0 ? { view, key } : undefined;
}
