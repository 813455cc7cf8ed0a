import PQueue from 'p-queue';
import { isSecretFile } from '../../../schema/credentials.ts';
import { CroftError } from '../../../schema/error.ts';
import { slugOf } from '../../../schema/names.ts';
import type { DiffRange, FileDiff } from '../../adapters/git/diff.ts';
import { resolveRef } from '../../adapters/git/refs.ts';
import { type Change, type ChangeKind, readStatus } from '../../adapters/git/status.ts';
import type { Croft } from '../../croft.ts';
import { readDiffSet, readFileDiff, type ShownFile } from './diffs.ts';
import { type Scope, scopesOf } from './scopes.ts';

export interface FileChange extends Omit<ShownFile, 'kind'> {
  kind: ChangeKind | 'renamed';
  staged: boolean;
  /** Its diff is shown nowhere. */
  hidden?: boolean;
}

export interface ChangeSet extends Pick<Scope, 'scope' | 'worktree'> {
  /** Paths are from the project folder, the working directory, or the top of the worktree. */
  files: FileChange[];
  /** How many files have changed, including those that are not listed. */
  total: number;
}

/** Dot folders hold transcripts and credentials, so what git does not track there is not opened. Nor is a new `.env`. */
function isHidden({ path, kind }: Change): boolean {
  if (path.endsWith('/') || (['untracked', 'added'].includes(kind) && isSecretFile(path))) return true;
  return kind === 'untracked' && /(^|\/)\.(?!github\/)[^/]*\//.test(path);
}

async function rangeOf({ repo, fork, pathspecs }: Scope): Promise<DiffRange> {
  return {
    from: fork ?? (await resolveRef(repo, 'HEAD')),
    pathspecs,
  };
}

async function readScope(found: Scope): Promise<ChangeSet> {
  const { scope, worktree, repo, pathspecs, prefix, fork } = found;
  const changes = await readStatus(repo, pathspecs);
  if (changes.length === 0 && fork === undefined) return { scope, files: [], total: 0 };
  const status = new Map(changes.map((change) => [change.path.replace(/\/$/, ''), change]));
  const hides = ({ path }: FileDiff): boolean => [status.get(path)].some((change) => change && isHidden(change));
  const { files, total } = await readDiffSet(repo, await rangeOf(found), (file) => !hides(file));
  const describe = (file: ShownFile): FileChange => {
    const { kind = file.kind, staged = false, path = file.path } = status.get(file.path) ?? {};
    const isOwnKind = file.kind !== 'renamed' && (kind === 'untracked' || kind === 'conflicted');
    const from = file.from?.slice(prefix.length);
    return {
      ...file,
      path: path.slice(prefix.length),
      from,
      kind: isOwnKind ? kind : file.kind,
      staged,
      hidden: hides(file) || undefined,
    };
  };
  return { scope, worktree, files: files.map(describe), total };
}

/**
 * Uncommitted changes in the project's folder and its checkout, then each worktree's work against its base. The root's
 * are those of the whole workspace.
 */
export async function readChanges(croft: Croft, key: string): Promise<ChangeSet[]> {
  const scopes = await scopesOf(croft, key);
  return new PQueue({ concurrency: 3 }).addAll(scopes.map((scope) => () => readScope(scope)));
}

/** One file's diff. `place` is `metadata`, `checkout`, or `work-` and a worktree's name. */
export async function readChange(
  croft: Croft,
  key: string,
  place: string,
  path: string,
  page?: number,
): Promise<ShownFile> {
  const found = (await scopesOf(croft, key)).find(
    (each) => (each.worktree === undefined ? each.scope : `work-${each.worktree}`) === place,
  );
  if (!found) throw new CroftError('not_found', `${slugOf(key)} has no ${place}`);
  const full = found.prefix + path;
  if ((await readStatus(found.repo, found.pathspecs)).some((change) => change.path === full && isHidden(change)))
    throw new CroftError(
      'forbidden',
      'New files that may hold secrets, such as .env or those in a dot folder, are not shown',
    );
  const file = await readFileDiff(found.repo, await rangeOf(found), full, page);
  return { ...file, path, from: file.from?.slice(found.prefix.length) };
}
