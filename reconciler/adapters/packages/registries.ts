/** Where packages come from. Each package manager and lockfile is asked, so that mirrors and private registries count. */
import { join } from 'node:path';
import { execa } from 'execa';
import { type Repo, runGit } from '../git/run.ts';
import { type Command, findOnPath } from '../shell/environment.ts';
import { listNames, readText } from '../state/disk.ts';

type Env = Command['env'];

const URL_IN_TEXT = /https?:\/\/[^\s"',;|{}]+/g;

// pip keeps its index, and the host of that index's files, in its code.
const ASK_PIP = `
from pip._internal.configuration import Configuration
from pip._internal.models.index import PyPI
settings = Configuration(False); settings.load()
print('index-url', PyPI.simple_url, 'https://' + PyPI.file_storage_domain, list(settings.items()))`;

/** Each program, its arguments, and the lines of its answer that name registries. */
const QUESTIONS: [program: string, args: string[], lines: RegExp][] = [
  ['npm', ['config', 'list', '--long'], /^(@\S+:)?registry = .*/gm],
  ['yarn', ['config', 'get', 'registry'], /.+/g],
  ['yarn', ['config', 'get', 'npmRegistryServer'], /.+/g],
  ['python3', ['-I', '-c', ASK_PIP], /index-url.{0,4}http[^'[]*/g],
  ['go', ['env', 'GOPROXY', 'GOSUMDB'], /.+/g],
  ['gem', ['sources', '--list'], /.+/g],
];

const LOCKFILES = [
  'package-lock.json',
  'npm-shrinkwrap.json',
  'pnpm-lock.yaml',
  '*.lock',
  'requirements*.txt',
  '.npmrc',
  '.yarnrc.yml',
];
/** A lockfile also names where to donate. And Cargo's name for its registry is a URL that it never asks. */
const DOWNLOAD = `("resolved":|^ *resolved|tarball:|^ *remote:|(url|registry) ?=|npmRegistryServer:|index-url) *=?"?https?://[^/" ]+`;

async function ask(env: Env, [program, args, lines]: (typeof QUESTIONS)[number]): Promise<string> {
  if (!findOnPath(env, program)) return '';
  const offline = { ...env, COREPACK_ENABLE_NETWORK: '0', GOTOOLCHAIN: 'local' };
  const run = await execa(program, args, {
    env: offline,
    extendEnv: false,
    cwd: '/',
    stdin: 'ignore',
    reject: false,
    timeout: 20_000,
  });
  // Go names its checksum database with no scheme.
  return (run.stdout.match(lines) ?? []).join('\n').replace(/^[\w-]+(\.[\w-]+)+$/gm, 'https://$&');
}

/** Cargo has no command that tells. It keeps a folder for each registry that it has used, named after the host. */
function readCargo(home: string): string {
  const dir = join(home, 'registry', 'index');
  const used = listNames(dir).flatMap((name) => {
    const settings = readText(join(dir, name, 'config.json'));
    return settings === undefined ? [] : [`https://${name.replace(/-\w+$/, '')}`, /"dl":\s*"[^"]*/.exec(settings)?.[0]];
  });
  return [...used, ...(readText(join(home, 'config.toml'))?.match(/^\s*(registry|index) *=.*/gm) ?? [])].join('\n');
}

/** With the port, where that is not the usual one. */
function hostsIn(text: string): string[] {
  const urls = (text.match(URL_IN_TEXT) ?? []).filter((url) => URL.canParse(url));
  return [...new Set(urls.map((url) => new URL(url).host))];
}

/** They are asked outside any project, where they would obey settings that an agent has written. */
export async function askPackageManagers(env: Env, home: string): Promise<string[]> {
  const answers = await Promise.all(QUESTIONS.map((question) => ask(env, question)));
  return hostsIn([...answers, readCargo(env.CARGO_HOME ?? join(home, '.cargo'))].join('\n'));
}

/** Those that a commit's lockfiles and package managers' settings name. */
export async function readLockfileHosts(repo: Repo, commit: string): Promise<string[]> {
  const files = LOCKFILES.map((name) => `:(glob)**/${name}`);
  const args = ['grep', '-h', '-o', '-I', '-E', '--no-color', '-e', DOWNLOAD, commit, '--', ...files];
  return hostsIn((await runGit(repo, args, { accept: [1] })).stdout);
}
