/** The secrets whose exact values Croft knows. */
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { isSecretFile } from '../../../schema/credentials.ts';
import type { Project } from '../../../schema/project.ts';
import { credentialsFile } from '../../adapters/claude/index.ts';
import { listNames } from '../../adapters/state/disk.ts';
import { makeSecretsDir, readKey, secretsDir } from '../../adapters/state/secrets.ts';
import { defineStore } from '../../adapters/state/store.ts';
import type { Croft } from '../../croft.ts';
import { type Secret, secretsOfEnv, secretsOfFile } from './values.ts';

/** A larger file is data, and not settings. */
const MAX_FILE_BYTES = 128 * 1024;
const MAX_REMEMBERED = 2000;

const copied = defineStore({
  path: 'copied.json',
  version: 1,
  schema: z.object({ secrets: z.array(z.object({ value: z.string(), name: z.string().optional() })) }),
  onDamage: 'rebuild',
});

/** What Croft cannot read, an agent cannot repeat. */
function unlessUnreadable<Item>(read: () => Item[]): Item[] {
  try {
    return read();
  } catch {
    return [];
  }
}

function readSecrets(file: string, isForSecrets = isSecretFile(file)): Secret[] {
  return unlessUnreadable(() => {
    const stats = statSync(file);
    return stats.isFile() && stats.size <= MAX_FILE_BYTES
      ? secretsOfFile(readFileSync(file, 'utf8'), isForSecrets)
      : [];
  });
}

/** For files that Croft copies into a worktree. A chat still holds a value when the file has changed or gone. */
export async function rememberSecretsIn({ stateDir }: Croft, files: string[]): Promise<void> {
  const found = files.flatMap((file) => readSecrets(file));
  if (found.length === 0) return;
  await copied.at(makeSecretsDir(stateDir)).update(({ secrets } = { secrets: [] }) => {
    const all = new Map([...secrets, ...found].map((secret) => [`${secret.name} ${secret.value}`, secret]));
    return { secrets: [...all.values()].slice(-MAX_REMEMBERED) };
  });
}

/** An agent that works in the project's own folder finds its `.env` there, with no copy. */
function secretsOfProject(croft: Croft, project: Project): Secret[] {
  const dirs = [...new Set([project.dir, project.workingDir])];
  const files = dirs.flatMap((dir) => unlessUnreadable(() => listNames(dir)).map((name) => join(dir, name)));
  const { env } = croft.claude(project);
  return [
    ...secretsOfEnv(Object.fromEntries(Object.keys(project.env).map((name) => [name, env[name]]))),
    ...files.filter(isSecretFile).flatMap((file) => readSecrets(file)),
  ];
}

export function knownSecrets(croft: Croft, projects: Project[]): Secret[] {
  const { env, stateDir } = croft;
  return [
    ...secretsOfEnv({ ...env, CROFT_KEY: readKey(stateDir) }),
    ...croft.claudes().flatMap((claude) => readSecrets(credentialsFile(claude), false)),
    ...(copied.at(secretsDir(stateDir)).read()?.secrets ?? []),
    ...projects.flatMap((project) => secretsOfProject(croft, project)),
  ];
}
