/** What tells the person from the machine's other users, and from an agent. Agents are denied this folder. */
import { createHash, randomBytes } from 'node:crypto';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listNames, makeDir, readText } from './disk.ts';
import { defineStore } from './store.ts';

export const secretsDir = (stateDir: string): string => join(stateDir, 'secrets');

const keyFile = (stateDir: string): string => join(secretsDir(stateDir), 'key');
const newSecret = (): string => randomBytes(16).toString('base64url');

export function makeSecretsDir(stateDir: string): string {
  makeDir(stateDir);
  mkdirSync(secretsDir(stateDir), { recursive: true, mode: 0o700 });
  return secretsDir(stateDir);
}

export const readKey = (stateDir: string): string | undefined => readText(keyFile(stateDir))?.trim() || undefined;

/** Made when first asked for. Removing the file logs every browser out at the next start. */
export function ownKey(stateDir: string): string {
  const known = readKey(stateDir);
  if (known) return known;
  const key = newSecret();
  makeSecretsDir(stateDir);
  writeFileSync(keyFile(stateDir), `${key}\n`, { mode: 0o600 });
  return key;
}

/** The terms of a code that logs one browser in. */
export interface Login {
  until: number;
  /** The machine's other users may get to see the code, in a command line or a log. So it must not work for them. */
  isOwnUserOnly: boolean;
}

function parseLogin(data: unknown): Login {
  const { until, isOwnUserOnly } = data as Login;
  if (typeof until !== 'number') throw new TypeError('It has no end');
  return { until, isOwnUserOnly };
}

const logins = defineStore({ path: 'login-*', version: 1, schema: { parse: parseLogin }, onDamage: 'rebuild' });
const loginFile = (stateDir: string, code: string) =>
  logins.at(secretsDir(stateDir), createHash('sha256').update(code).digest('hex'));

/** Gives the code. Only its hash is kept. */
export async function issueLogin(stateDir: string, login: Login, now: number): Promise<string> {
  const dir = makeSecretsDir(stateDir);
  for (const [, hash] of listNames(dir).flatMap((name) => [...name.matchAll(/^login-(\w+)$/g)]))
    if ((logins.at(dir, hash).read()?.until ?? 0) < now) logins.at(dir, hash).remove();
  const code = newSecret();
  await loginFile(stateDir, code).write(login);
  return code;
}

/** Uses the code up, unless it is refused. `isStranger` says whether another user of this machine brings it. */
export function redeemLogin(stateDir: string, code: string, now: number, isStranger: () => boolean): boolean {
  const file = loginFile(stateDir, code);
  const login = file.read();
  if (!login || login.until < now || (login.isOwnUserOnly && isStranger())) return false;
  rmSync(file.path, { force: true });
  return true;
}
