/** What package managers and git need of the home folder, given to a confined run without the credentials there. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { hasCredentials, hideCredentials } from '../../../schema/credentials.ts';
import { gitRecords } from '../git/run.ts';
import type { Command } from '../shell/environment.ts';
import { readText, writeAtomic } from '../state/disk.ts';
import { resolvePath } from '../tree/facts.ts';

type Env = Command['env'];

/** Each variable, and the folder in the project's cache that it names. Most tools follow the first. */
const CACHES = {
  XDG_CACHE_HOME: '.',
  npm_config_cache: 'npm',
  PNPM_HOME: 'pnpm',
  YARN_CACHE_FOLDER: 'yarn',
  YARN_GLOBAL_FOLDER: 'yarn-global',
  BUN_INSTALL_CACHE_DIR: 'bun',
  PIP_CACHE_DIR: 'pip',
  CARGO_HOME: 'cargo',
  GOPATH: 'go',
  GOMODCACHE: 'go/pkg/mod',
  GRADLE_USER_HOME: 'gradle',
  NUGET_PACKAGES: 'nuget',
};

/** What is installed in the person's own cache, and would be downloaded again from a host that is no registry. */
const INSTALLED = { PLAYWRIGHT_BROWSERS_PATH: 'ms-playwright', CYPRESS_CACHE_FOLDER: 'Cypress' };

export function cacheVariables(cache: string, env: Env, home: string): Env {
  const own = Object.entries(CACHES).map(([name, folder]) => [name, join(cache, folder)]);
  const installed = Object.entries(INSTALLED)
    .map(([name, folder]) => [name, env[name] ?? join(env.XDG_CACHE_HOME ?? join(home, '.cache'), folder)] as const)
    .filter(([, dir]) => existsSync(dir));
  const MAVEN_OPTS = `${env.MAVEN_OPTS ?? ''} -Dmaven.repo.local=${join(cache, 'maven')}`.trim();
  return { ...Object.fromEntries([...own, ...installed]), MAVEN_OPTS } as Env;
}

const NPM_CREDENTIAL = /^[^=]*(_auth|_password|token|key)[^=]*=/i;

/** A line that takes its credential from a variable stays, if the run is given that variable. */
export function withoutNpmCredentials(npmrc: string, given: string[]): string {
  const isKept = (line: string): boolean => {
    const [, variable] = /=\s*"?\$\{(\w+)\??\}"?\s*$/.exec(line) ?? [];
    if (variable !== undefined) return given.includes(variable) || !NPM_CREDENTIAL.test(line);
    return (
      !/^\s*[#;]/.test(line) && !NPM_CREDENTIAL.test(line) && !hasCredentials(line.replace(/^[^=]*=\s*/, '').trim())
    );
  };
  return npmrc.split(/\r?\n/).filter(isKept).join('\n');
}

const GIT_FILES = /^core\.(hookspath|excludesfile|attributesfile)$/;
const GIT_KEYS = /^(user\.(name|email)|init\.defaultbranch|core\.(autocrlf|eol)|safe\.directory|filter\.lfs\.\w+)$/;

function gitSetting(key: string, value: string): string {
  const [section, ...rest] = key.split('.');
  const name = rest.pop();
  return `[${[section, ...rest.map((part) => JSON.stringify(part))].join(' ')}]\n${name} = ${JSON.stringify(value)}\n`;
}

export interface Lent {
  env: Env;
  /** The files that the settings name. */
  read: string[];
}

/** Writes the settings in `dir`. `given` are the variables that the run has. */
export async function lendSettings(dir: string, cache: string, env: Env, home: string, given: string[]): Promise<Lent> {
  const npmrc = withoutNpmCredentials(readText(env.NPM_CONFIG_USERCONFIG ?? join(home, '.npmrc')) ?? '', given);
  const records = await gitRecords({ root: '/', env }, ['config', '--list', '-z']);
  const settings = records.map((record) => record.split('\n')).map(([key = '', value = 'true']) => ({ key, value }));
  const kept = settings.filter(({ key }) => GIT_KEYS.test(key) || GIT_FILES.test(key));
  // Git LFS writes even for `git status`, and the repository's git folder is read-only.
  const gitconfig = [...kept, { key: 'lfs.storage', value: join(cache, 'lfs') }].map(({ key, value }) =>
    gitSetting(key, value),
  );
  const files = {
    npm_config_userconfig: join(dir, 'npmrc'),
    PIP_CONFIG_FILE: join(dir, 'pip.conf'),
    GIT_CONFIG_SYSTEM: join(dir, 'gitconfig'),
  };
  const pipConf =
    readText(env.PIP_CONFIG_FILE ?? join(home, '.config/pip/pip.conf')) ?? readText(join(home, '.pip/pip.conf'));
  await writeAtomic(files.PIP_CONFIG_FILE, hideCredentials(pipConf ?? ''));
  await writeAtomic(files.npm_config_userconfig, npmrc);
  await writeAtomic(files.GIT_CONFIG_SYSTEM, gitconfig.join(''));
  const named = [
    ...kept.filter(({ key }) => GIT_FILES.test(key)).map(({ value }) => value),
    /^cafile *= *(.*)/m.exec(npmrc)?.[1] ?? '',
  ];
  const read = [
    dir,
    join(home, '.config/git/ignore'),
    ...named.filter((path) => /^[/~]/.test(path)).map((path) => resolvePath(path, home)),
  ];
  return { env: { ...files, GIT_CONFIG_NOSYSTEM: '0' }, read };
}
