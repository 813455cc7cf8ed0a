/** Who can read the workspace's remote. Chats go only to one that a stranger cannot read. */
import { dirname } from 'node:path';
import * as z from 'zod';
import { askAsStranger, isNetworkUrl } from '../../adapters/git/anonymous.ts';
import { type Config, readConfig } from '../../adapters/git/config.ts';
import { pushRemote } from '../../adapters/git/remote.ts';
import { fingerprint } from '../../adapters/state/stamp.ts';
import { defineStore } from '../../adapters/state/store.ts';
import type { Croft } from '../../croft.ts';
import type { BackupFailure } from './failures.ts';

/** `urls` is a fingerprint, since a URL can hold a password. */
const answerSchema = z.object({ urls: z.string(), isPublic: z.boolean(), askedAt: z.number() });
export type Audience = Omit<z.infer<typeof answerSchema>, 'urls'>;

const answers = defineStore({
  path: 'backup/audience/answer.json',
  version: 1,
  schema: answerSchema,
  onDamage: 'rebuild',
});

export const audienceDir = (stateDir: string): string => dirname(answers.at(stateDir).path);

/** How long an answer serves between backups. */
export const ANSWER_KEPT_MS = 60_000;

const ON_THIS_MACHINE: Audience = { isPublic: false, askedAt: Infinity };

/** All that decides where a push goes: the remote's URLs, and those that git may put in their place. */
function urlsOf(config: Config): string[] {
  const remote = pushRemote(config);
  const own = ['url', 'pushurl'].flatMap((key) => config.values.get(`remote.${remote}.${key}`) ?? []);
  const rewritten = [...config.values].flatMap(([key, prefixes]) => {
    const base = /^url\.(.+)\.(push)?insteadof$/.exec(key)?.[1];
    return base !== undefined && prefixes.some((prefix) => own.some((url) => url.startsWith(prefix))) ? base : [];
  });
  return [...own, ...rewritten];
}

/** Undefined until the remote has been asked at its present URL. */
export function knownAudience({ stateDir }: Croft, config: Config): Audience | undefined {
  const urls = urlsOf(config);
  if (!urls.some(isNetworkUrl)) return ON_THIS_MACHINE;
  const answer = answers.at(stateDir).read();
  return answer?.urls === fingerprint(urls) ? answer : undefined;
}

/** Asks, unless the last answer is younger than `keptMs`. A remote that was public stays so until it refuses. */
export async function isRemotePublic(croft: Croft, keptMs: number, signal?: AbortSignal): Promise<boolean> {
  const config = await readConfig(croft);
  const known = knownAudience(croft, config);
  if (known && croft.now() < known.askedAt + keptMs) return known.isPublic;
  const access = await askAsStranger(croft, pushRemote(config) ?? '', signal);
  const isPublic = access === 'open' || (access === 'silent' && known?.isPublic === true);
  await answers.at(croft.stateDir).write({ urls: fingerprint(urlsOf(config)), isPublic, askedAt: croft.now() });
  return isPublic;
}

export function describePublic(remote: string): BackupFailure {
  return {
    message: `anyone can read ${remote}, so chats are not pushed there`,
    hint: 'Make it private, and run "croft backup". To publish the chats all the same, run "croft backup --public-chats".',
  };
}
