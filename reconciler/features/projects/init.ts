import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CroftError } from '../../../schema/error.ts';
import { resolveRef } from '../../adapters/git/refs.ts';
import { initRepo, isRepo } from '../../adapters/git/repos.ts';
import { git, type Repo } from '../../adapters/git/run.ts';
import { listNames } from '../../adapters/state/disk.ts';
import { rememberMachine } from '../../adapters/state/machine.ts';
import { closeFolders } from '../../adapters/state/private.ts';
import { changeFile } from '../../adapters/tree/change-file.ts';
import { rootSeeds } from '../../adapters/tree/seeds.ts';
import { type Croft, openCroft } from '../../croft.ts';
import { commitWritten, noteWrite } from '../commits/index.ts';

export interface Initialised {
  croft: Croft;
  /** There was no folder, or an empty one. */
  isNew: boolean;
  /** The files that were made or added to. */
  written: string[];
}

/** A clone has no files where the remote's HEAD names a branch that nobody has pushed, as `master` often is. */
async function refuseEmptyClone(repo: Repo): Promise<void> {
  if ((await resolveRef(repo, 'HEAD')) !== undefined) return;
  const names = await git(repo, ['for-each-ref', '--format=%(refname:lstrip=3)', 'refs/remotes']);
  const branch = names.split('\n').find((name) => name !== '' && !name.startsWith('croft'));
  if (branch === undefined) return;
  throw new CroftError(
    'conflict',
    `${repo.root} is a clone with no branch checked out`,
    `Run "git checkout ${branch}" there.`,
  );
}

/** Makes a root, or adopts a folder by adding only what is missing. */
export async function initWorkspace(root: string, env: NodeJS.ProcessEnv): Promise<Initialised> {
  const isNew = listNames(root).length === 0;
  mkdirSync(root, { recursive: true });
  await (isRepo(root) ? refuseEmptyClone({ root, env }) : initRepo(root, env));
  const croft = openCroft({ root, env });
  await rememberMachine(croft.stateDir, croft.machine);
  closeFolders(croft.root);

  const written: string[] = [];
  for (const [name, seed] of Object.entries(rootSeeds(croft.machine, isNew))) {
    const file = join(croft.root, name);
    mkdirSync(dirname(file), { recursive: true });
    const change = await changeFile(croft.stateDir, file, seed);
    if (change.after !== change.before) written.push(name);
    await noteWrite(croft, { ...change, message: 'Set up the Croft workspace' });
  }
  await commitWritten(croft);
  croft.tree.readSettings();
  return { croft, isNew, written };
}
