/** Which repositories on GitHub a checkout's remotes are. */
import { CroftError } from '../../../schema/error.ts';
import { webUrlsOf } from '../git/anonymous.ts';
import type { Base } from '../git/branches.ts';
import { type Config, readConfig, valueOf } from '../git/config.ts';
import { git, type Repo } from '../git/run.ts';
import type { Hub } from './api.ts';

export interface Repository extends Hub {
  owner: string;
  name: string;
  remote: string;
}

export interface Forge {
  /** Where the base and the issues are. */
  upstream: Repository;
  /** Where branches are pushed. It is another only for a fork. */
  own: Repository;
}

export const fullNameOf = ({ owner, name }: Repository): string => `${owner}/${name}`;

export const hubOf = (url: string, { env }: Pick<Repo, 'env'>, signal?: AbortSignal): Hub => ({
  host: new URL(url).host,
  env,
  signal,
});

/** Undefined for a remote that is no repository on a web host. Git's `insteadOf` may give the address, or hide it. */
export async function findRepository(
  repo: Repo,
  remote: string,
  signal?: AbortSignal,
): Promise<Repository | undefined> {
  const typed = valueOf(await readConfig(repo), `remote.${remote}.url`) ?? '';
  for (const given of [await git(repo, ['remote', 'get-url', '--', remote]), typed]) {
    const url = (await webUrlsOf(given, repo.env)).at(-1);
    const [, owner, name] =
      /^\/([^/]+)\/([^/]+?)(?:\.git)?\/?$/.exec(url === undefined ? '' : new URL(url).pathname) ?? [];
    if (url !== undefined && owner && name) return { ...hubOf(url, repo, signal), owner, name, remote };
  }
  return undefined;
}

/** As git would push a new branch. After `gh repo fork`, that is `origin`, although the base follows `upstream`. */
export function branchRemoteOf(config: Config, { name, remote }: Base): string | undefined {
  const choices = [
    valueOf(config, `branch.${name}.pushremote`),
    valueOf(config, 'remote.pushdefault'),
    remote === 'upstream' ? 'origin' : remote,
  ];
  return choices.find((each) => config.values.has(`remote.${each}.url`)) ?? remote;
}

export async function openForge(repo: Repo, base: Base, signal?: AbortSignal): Promise<Forge> {
  const config = await readConfig(repo);
  const [, chosen] =
    [...config.values.keys()].map((key) => /^remote\.(.+)\.gh-resolved$/.exec(key)).find(Boolean) ?? [];
  if (chosen !== undefined && base.remote !== undefined && chosen !== base.remote)
    throw new CroftError(
      'conflict',
      `gh's default repository is that of ${chosen}, but ${base.name} follows ${base.remote}`,
      `Run "git branch --set-upstream-to=${chosen}/${base.name} ${base.name}".`,
    );
  async function open(remote: string | undefined): Promise<Repository> {
    const found = remote === undefined ? undefined : await findRepository(repo, remote, signal);
    if (found) return found;
    const cause = remote === undefined ? `${base.name} has no remote` : `the remote ${remote} is not on GitHub`;
    throw new CroftError('conflict', cause, `Have ${base.name} follow a remote that is.`);
  }
  return { upstream: await open(base.remote), own: await open(branchRemoteOf(config, base)) };
}
