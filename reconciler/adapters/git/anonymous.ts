/** Whether a stranger can read a remote. Git itself asks, with none of the person's credentials. */
import { execa } from 'execa';
import { withoutCredentials } from '../../../schema/credentials.ts';
import { GitError } from './errors.ts';
import { type Env, git, gitRecords, type Repo } from './run.ts';

/** `silent`: there was no answer, as when this machine is offline. */
export type Access = 'open' | 'closed' | 'silent';

const WEB_URL = /^(https?|git):\/\//i;
const SSH_URL =
  /^(?:(?:git\+)?ssh(?:\+git)?:\/\/(?:[^/]*@)?(\[.+?\]|[^/:]+)(?::\d*)?\/|(?:[^/]*@)?(\[.+?\]|[^/:]+):(?![/]{2}|:)\/?)(.*)$/i;

/** What it takes to reach a host from here. None of it says who is asking. */
const ROUTE_VARIABLES =
  /^(PATH|(https?|all|no)_proxy|GIT_SSL_(CAINFO|CAPATH|NO_VERIFY)|SSL_CERT_(FILE|DIR)|GIT_EXEC_PATH|CROFT_GIT_TIMEOUT)$/i;
const ROUTE_KEYS = /^http\.(proxy|sslcainfo|sslcapath|sslverify|sslbackend)$/;

const REFUSAL = /could not read Username|returned error: 40[134]|not found|not valid|access denied|not exported/i;

/** A sixth of git's usual minute. */
const PATIENCE = 1 / 6;

export const isNetworkUrl = (url: string): boolean => WEB_URL.test(url) || SSH_URL.test(url);

/** The name may be an alias in ssh's config. GitHub and GitLab also serve ssh under names that have no web server. */
async function hostsBehind(name: string, env: Env): Promise<string[]> {
  const { stdout } = await execa('ssh', ['-G', '--', name], { env, extendEnv: false, reject: false, timeout: 5000 });
  const real = /^hostname ([\w.-]+)$/m.exec(stdout ?? '')?.[1] ?? name;
  return [...new Set([name, real.replace(/^(alt)?ssh\.(?=git(hub|lab)\.com$)/, '')])];
}

/** Where a remote may be found on the web, the likeliest last. None for a path. */
export async function webUrlsOf(url: string, env: Env): Promise<string[]> {
  if (WEB_URL.test(url)) return [withoutCredentials(url)];
  const [, long, short, path] = SSH_URL.exec(url) ?? [];
  const host = long ?? short;
  return host === undefined ? [] : (await hostsBehind(host, env)).map((each) => `https://${each}/${path}`);
}

async function ask(repo: Repo, url: string, signal?: AbortSignal): Promise<Access> {
  const settings = await gitRecords(repo, ['config', '-z', '--get-urlmatch', 'http', url], { accept: [1, 128] });
  const config = Object.fromEntries(
    settings
      .map((each) => each.split('\n'))
      .flatMap(([key = '', value = 'true']) => (ROUTE_KEYS.test(key) ? [[key, value]] : [])),
  );
  const route = Object.fromEntries(Object.entries(repo.env).filter(([name]) => ROUTE_VARIABLES.test(name)));
  // Outside any repository, and with no home, it finds no helper, header, certificate or .netrc.
  const stranger = { root: '/', env: { ...route, HOME: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' } };
  try {
    await git(stranger, ['ls-remote', '--heads', '--', url], { config, signal, patience: PATIENCE });
    return 'open';
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    return REFUSAL.test(error.output) ? 'closed' : 'silent';
  }
}

/** `open` if any of these is. For an ssh URL, the same host and path are asked over https. */
export async function askUrlsAsStranger(repo: Repo, pushUrls: string[], signal?: AbortSignal): Promise<Access> {
  const urls = (await Promise.all(pushUrls.map((url) => webUrlsOf(url, repo.env)))).flat();
  const answers = await Promise.all(urls.map((url) => ask(repo, url, signal)));
  if (answers.includes('open')) return 'open';
  return answers.length > 0 && answers.every((answer) => answer === 'silent') ? 'silent' : 'closed';
}

/** Of all the places that a push to this remote goes to. */
export async function askAsStranger(repo: Repo, remote: string, signal?: AbortSignal): Promise<Access> {
  const urls = await git(repo, ['remote', 'get-url', '--push', '--all', '--', remote]);
  return askUrlsAsStranger(repo, urls.split('\n'), signal);
}
