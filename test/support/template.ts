/** Gives a machine its root by copying one that was made earlier in this process, since `croft init` runs a dozen programs. */
import { cpSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { inject } from 'vitest';
import { describeMcp } from '../../reconciler/doors/mcp/server.ts';
import { initWorkspace } from '../../reconciler/features/projects/init.ts';
import { describedFile } from '../../reconciler/features/runs/tools.ts';
import type { Machine } from './machine.ts';

/** By the machine's name, which is in croft.yaml. */
const templates = new Map<string, Promise<string>>();

async function makeTemplate(machine: string) {
  const home = mkdtempSync(join(inject('sharedDir'), 'home-'));
  const root = join(home, 'root');
  const env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: '1', CROFT_MACHINE: machine };
  const { croft } = await initWorkspace(root, env);
  // The first agent in each root would run `croft mcp` to learn this.
  const described = describedFile(croft, 'plain');
  const answers = await describeMcp(croft, 'default-sky');
  mkdirSync(dirname(described), { recursive: true });
  writeFileSync(described, answers.map((answer) => `${JSON.stringify(answer)}\n`).join(''));
  return root;
}

export async function copyRoot({ root, env }: Pick<Machine, 'root' | 'env'>) {
  const name = env.CROFT_MACHINE;
  if (!templates.has(name)) templates.set(name, makeTemplate(name));
  cpSync(await templates.get(name)!, root, { recursive: true });
  // Git's index names each file's inode.
  await execa('git', ['update-index', '--refresh'], { cwd: root, env, extendEnv: false });
}
