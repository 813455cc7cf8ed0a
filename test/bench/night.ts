/** A night of 30 tasks with a 5 s check, from saved files to landed, beside the least that a shell script needs for it. */
import { join } from 'node:path';
import { execa } from 'execa';
import { packageDir } from '../../reconciler/package.ts';
import { type Machine, scratchMachine } from '../support/machine.ts';
import { NO_SWEEPER, workOnTask } from '../support/task-model.ts';
import { poll, timed } from './measure.ts';

const NAMES = Array.from({ length: 30 }, (_, at) => `t${at + 1}`);
const CHECK = 'sleep 5';

const textOf = (name: string) => `# Do ${name}\n@@run touch ${name}\n`;

async function expectLanded(box: Machine, repo: string) {
  const files = (await box.gitIn(repo, 'ls-tree', '--name-only', 'main')).split('\n');
  const missing = NAMES.filter((name) => !files.includes(name));
  if (missing.length > 0) throw new Error(`These have not landed in ${repo}: ${missing.join(', ')}`);
}

/** On default settings, so confined and with evidence. The person lands everything as soon as the last task is ready. */
async function withCroft(box: Machine) {
  const repo = await box.repo('app');
  box.write('app/project.yaml', `path: ${repo}\ntasks: { check: ${CHECK} }\n${NO_SWEEPER}`);
  await box.croft('trust', 'app');
  const running = await box.up();
  const ms = await timed(async () => {
    for (const name of NAMES) box.write(`app/tasks/${name}.md`, `---\nstatus: queued\n---\n${textOf(name)}`);
    await poll(() => NAMES.every((name) => box.read(`app/tasks/${name}.md`).includes('verdict: ready')), 200);
    await box.croft('land', '--ready', 'app');
  });
  await running.stop();
  await expectLanded(box, repo);
  return ms;
}

async function withScript(box: Machine) {
  const repo = await box.repo('bare');
  const tasks = join(box.dir, 'bare-tasks');
  for (const name of NAMES) box.write(join(tasks, `${name}.md`), textOf(name));
  const identity = { GIT_AUTHOR_NAME: 'Tester', GIT_COMMITTER_NAME: 'Tester', EMAIL: 'tester@example.com' };
  const options = { cwd: repo, env: { ...box.env, ...identity, CHECK }, extendEnv: false };
  const ms = await timed(() => execa('sh', [join(packageDir, 'test/bench/night.sh'), tasks], options));
  await expectLanded(box, repo);
  return ms;
}

export async function measureNight() {
  const box = await scratchMachine({ claude: true });
  try {
    box.claude.mock.options.respond = workOnTask;
    return [await withCroft(box), await withScript(box)];
  } finally {
    await box.close();
  }
}
