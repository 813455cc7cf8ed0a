/** An agent that works, leaves junk, breaks the check and commits by itself. */
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { FakeTurn } from '../../../support/fake-engine.ts';
import type { Machine } from '../../../support/machine.ts';
import type { TaskWorld } from './world.ts';

export const HABITS = [
  'plain',
  'share',
  'share',
  'break-1',
  'break-2',
  'break-1 and leave it',
  'left',
  'right',
  'report',
  'unignore',
  'commit',
  'take-back',
  'idle',
] as const;

export const breakersIn = (dir: string) => readdirSync(dir).filter((each) => /^(bad-\d|left|right)$/.test(each));

/** Keeps both sides of each conflict, and removes whatever could fail a check. */
function mend(dir: string, box: Machine) {
  for (const name of breakersIn(dir)) rmSync(join(dir, name));
  for (const file of ['shared.txt', '.gitignore'].map((name) => join(dir, name)))
    box.write(file, readFileSync(file, 'utf8').replace(/^[<=>]{7}.*\n/gm, ''));
}

export async function playAgent(world: TaskWorld, box: Machine, { run, dir, prompt }: FakeTurn) {
  const task = run.replace('app-task_', '');
  if (task === 'plan') return 'Planned.';
  const habit = HABITS[world.habits.shift() ?? 0];
  world.log.push(`  the agent of ${task}: ${habit}`);
  if (prompt.startsWith(`# Do ${task}`)) world.starts.push(task);
  if (habit === 'idle') return 'Nothing to do.';
  if (!prompt.startsWith('# Do')) mend(dir, box);

  const word = world.word();
  const write = (file: string, text = `${word}\n`) => box.write(join(dir, file), text);
  const isIgnored = habit === 'report' && readFileSync(join(dir, '.gitignore'), 'utf8').includes('reports/');
  const [earlier] =
    [...world.work].find(([each, { isByPerson }]) => !isByPerson && existsSync(join(dir, `${task}-${each}`))) ?? [];
  world.work.set(word, { task, isIgnored });
  if (habit === 'share') write('shared.txt', `${readFileSync(join(dir, 'shared.txt'), 'utf8')}${word}\n`);
  else write(habit === 'report' ? `reports/${word}` : `${task}-${word}`);

  if (habit.startsWith('break-')) write(`bad-${/\d/.exec(habit)![0]}`, '');
  if (habit.endsWith('leave it')) world.habits.unshift(HABITS.indexOf('idle'));
  if (habit === 'left' || habit === 'right') write(habit, '');
  if (habit === 'unignore') write('.gitignore', 'reports/\n');
  if (habit === 'take-back' && earlier !== undefined) {
    rmSync(join(dir, `${task}-${earlier}`));
    world.work.delete(earlier);
  }
  if (habit === 'commit') {
    await box.gitIn(dir, 'add', '--all');
    await box.gitIn(dir, 'commit', '-m', 'Commit by the agent');
  }
  return 'Done.';
}
