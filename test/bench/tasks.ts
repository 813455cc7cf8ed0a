/** From the save of a task file to its agent's first request, beside the same two things done bare. */
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { packageDir } from '../../reconciler/package.ts';
import { DEFAULT_TIMINGS } from '../../schema/timings.ts';
import type { Machine } from '../support/machine.ts';
import { NO_SWEEPER } from '../support/task-model.ts';
import { medians, poll, timed } from './measure.ts';

export async function saveToRequest(box: Machine) {
  const repo = `${box.dir}/clone`;
  await box.git('clone', packageDir, repo);
  await box.claude.trust(repo);
  box.write('clone/project.yaml', `path: ${repo}\n${NO_SWEEPER}`);
  const settings = box.read('croft.yaml');
  box.write('croft.yaml', settings.replace('maxUnattendedRuns: 0', 'maxUnattendedRuns: 100'));
  const asked = (words: string) =>
    poll(() => box.claude.requests.some(({ prompt, kind }) => kind !== 'title' && prompt.includes(words)));
  const tmux = (...args: string[]) =>
    execa('tmux', ['-L', 'floor', '-f', '/dev/null', ...args], { env: box.env, extendEnv: false });

  const croft = async (run: number) => {
    await sleep(3000);
    const file = `clone/tasks/task-${run}.md`;
    const ms = await timed(() => {
      box.write(file, `---\nstatus: queued\n---\nTask number ${run}.\n`);
      return asked(`Task number ${run}.`);
    });
    await poll(() => box.read(file).includes('status: review'), 50);
    await box.croft('drop', `clone/task-${run}`);
    return ms - DEFAULT_TIMINGS.settleMs;
  };
  const bare = async (run: number) => {
    await sleep(3000);
    const dir = `${box.dir}/bare-${run}`;
    const ms = await timed(async () => {
      await box.gitIn(repo, 'worktree', 'add', dir);
      await tmux(
        'new-session',
        '-d',
        '-s',
        'task',
        '-c',
        dir,
        box.env.CROFT_CLAUDE,
        '--permission-mode',
        'acceptEdits',
        `Bare number ${run}.`,
      );
      await asked(`Bare number ${run}.`);
    });
    await tmux('kill-session', '-t', '=task');
    return ms;
  };
  return medians(15, croft, bare).finally(() => box.write('croft.yaml', settings));
}
