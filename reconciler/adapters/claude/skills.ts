import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Makes `dir` a plugin that holds the skills of `folder`, where they are named `<name>:<skill>`. False if it has none. */
export function lendSkills(folder: string, dir: string, name: string): boolean {
  const skills = join(folder, '.claude', 'skills');
  rmSync(dir, { recursive: true, force: true });
  if (!existsSync(skills)) return false;
  mkdirSync(join(dir, '.claude-plugin'), { recursive: true });
  writeFileSync(join(dir, '.claude-plugin', 'plugin.json'), JSON.stringify({ name }));
  symlinkSync(skills, join(dir, 'skills'));
  return true;
}
