import { existsSync, lstatSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import lockfile from 'proper-lockfile';
import writeFileAtomic from 'write-file-atomic';
import { CroftError, messageOf } from '../../../schema/error.ts';
import { StampedCache } from '../state/cache.ts';
import { makeDir, readText } from '../state/disk.ts';
import { stampOf } from '../state/stamp.ts';
import type { Claude } from './home.ts';

type ConfigPlace = Pick<Claude, 'configFile'>;

interface Config {
  hasCompletedOnboarding?: boolean;
  customApiKeyResponses?: { approved?: string[]; rejected?: string[] };
  projects?: Record<string, { hasTrustDialogAccepted?: boolean }>;
}

const WRITE_ATTEMPTS = 3;

function readConfig({ configFile }: ConfigPlace): Config {
  if (!existsSync(configFile)) return {};
  try {
    return JSON.parse(readFileSync(configFile, 'utf8')) as Config;
  } catch (cause) {
    throw new CroftError(
      'invalid',
      `Cannot read ${configFile}: ${messageOf(cause)}`,
      "It is Claude Code's own file. Mend it, or put back a copy from Claude Code's backups.",
    );
  }
}

/** Trust reaches down through plain folders and from a repository to its worktrees, but not into a nested checkout. */
function covers(config: Config, dir: string): boolean {
  if (config.projects?.[dir]?.hasTrustDialogAccepted) return true;
  const marker = statSync(join(dir, '.git'), { throwIfNoEntry: false });
  if (!marker) return dirname(dir) !== dir && covers(config, dirname(dir));
  const repo =
    marker.isFile() && /^gitdir: (.+)\/\.git\/worktrees\//.exec(readFileSync(join(dir, '.git'), 'utf8'))?.[1];
  return Boolean(repo && config.projects?.[repo]?.hasTrustDialogAccepted);
}

// The file can be megabytes, and every plan of a trigger asks.
const configs = new StampedCache<Config>(4);

function recentConfig(claude: ConfigPlace): Config {
  const stamp = stampOf([claude.configFile]);
  return configs.get(claude.configFile, stamp) ?? configs.set(claude.configFile, stamp, readConfig(claude));
}

export function isTrusted(claude: ConfigPlace, realDir: string): boolean {
  return covers(recentConfig(claude), realDir);
}

const KEY_ENDING = 20;

/** A session asks before it uses ANTHROPIC_API_KEY, and remembers a no. `claude -p` would bill the key all the same. */
export function withoutDeclinedKey(claude: Claude): Claude {
  const { ANTHROPIC_API_KEY: key, ...env } = claude.env;
  const isDeclined = key && recentConfig(claude).customApiKeyResponses?.rejected?.includes(key.slice(-KEY_ENDING));
  return isDeclined ? { ...claude, env } : claude;
}

/** Which of the questions that Claude Code asks before its first prompt are still open for a directory. */
export function openQuestion(claude: ConfigPlace, realDir: string): 'onboarding' | 'trust' | undefined {
  const config = readConfig(claude);
  if (!config.hasCompletedOnboarding) return 'onboarding';
  return covers(config, realDir) ? undefined : 'trust';
}

/** Records the person's "yes" to Claude Code's folder trust question. Pass real paths. */
export async function grantTrust(claude: ConfigPlace, realDirs: string[]): Promise<void> {
  makeDir(dirname(claude.configFile));
  const release = await lockfile.lock(claude.configFile, { realpath: false, retries: { retries: 8, minTimeout: 50 } });
  try {
    // A starting Claude rewrites the file without taking its own lock, so each write is read back.
    for (let attempt = 0; attempt <= WRITE_ATTEMPTS; attempt++) {
      const config = readConfig(claude);
      const projects = (config.projects ??= {});
      const missing = realDirs.filter((dir) => !projects[dir]?.hasTrustDialogAccepted);
      if (missing.length === 0) return;
      for (const dir of missing) projects[dir] = { ...projects[dir], hasTrustDialogAccepted: true };
      await writeFileAtomic(claude.configFile, JSON.stringify(config, null, 2), { mode: 0o600 });
    }
    throw new Error(`Another program keeps rewriting ${claude.configFile}. Try again.`);
  } finally {
    await release();
  }
}

/** Carries the answers that the person has given over to a container's config, which cannot see theirs. */
export async function copyAnswers(from: ConfigPlace, to: ConfigPlace, realDir: string): Promise<void> {
  const theirs = readConfig(from);
  const config = lstatSync(to.configFile, { throwIfNoEntry: false })?.isFile() ? readConfig(to) : {};
  config.hasCompletedOnboarding ||= theirs.hasCompletedOnboarding;
  config.customApiKeyResponses ??= theirs.customApiKeyResponses;
  // The container may have left a link there, which the write would follow.
  rmSync(to.configFile, { force: true });
  await writeFileAtomic(to.configFile, JSON.stringify(config, null, 2), { mode: 0o600 });
  if (covers(theirs, realDir)) await grantTrust(to, [realDir]);
}

export function wantsNotifications({ home, configFile }: Claude): boolean {
  return ![join(home, 'settings.json'), configFile].some((file) =>
    readText(file)?.includes('"notifications_disabled"'),
  );
}
