/** Where an engine's program is on this machine. */
import { existsSync } from 'node:fs';
import type { EngineSpec } from '../../../schema/engines.ts';
import type { Hold } from '../../../schema/hold.ts';
import { type Command, findOnPath } from '../shell/environment.ts';
import { realPath } from '../state/disk.ts';

export interface Program extends Pick<Command, 'file' | 'args'> {
  /** The files that its command names, each with the packages that were installed beside it. */
  read: string[];
}

export function findProgram({ name, command, advice }: EngineSpec, env: Command['env'], home: string): Program | Hold {
  const [typed = '', ...args] = command.map((word) => word.replace(/^~(?=\/)/, home));
  const file = typed.startsWith('/') ? typed : findOnPath(env, typed);
  if (file === undefined || !existsSync(file)) {
    const hint = advice.install
      ? `Run "${advice.install}".`
      : `Install it, or mend engines.${name}.command in croft.yaml.`;
    return { code: 'engine', reason: `the engine ${name} cannot start: "${typed}" was not found`, hint };
  }
  const named = [file, ...args].filter((word) => word.startsWith('/') && existsSync(word));
  return { file, args, read: named.map((path) => realPath(path).replace(/(?<=\/node_modules)\/.*/, '')) };
}
