/**
 * `replay <repository> <check> <count> [path...]` replays a repository's latest commits that touch those paths, each as a
 * task on its parent, and prints the verdicts. The check gets this shell's PATH and NODE_PATH, and is not confined.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import { stringify } from 'yaml';
import { startDaemon } from '../../reconciler/doors/daemon.ts';
import { trust } from '../../reconciler/features/agents/index.ts';
import { listTasks } from '../../reconciler/features/tasks/index.ts';
import { placeOf } from '../../schema/evidence.ts';
import { fakeEngine } from '../support/fake-engine.ts';
import { scratchMachine } from '../support/machine.ts';

const [source, check, count, ...paths] = process.argv.slice(2);
const { PATH = '', NODE_PATH = '' } = process.env;
const box = await scratchMachine({ settings: 'sweepMinutes: 0\nmaxUnattendedRuns: 1000' });
try {
  const repo = `${box.dir}/clone`;
  await box.git('clone', source, repo);
  const project = { path: repo, allowedTools: ['Bash'], sandbox: { covers: 'none' }, env: { PATH, NODE_PATH } };
  box.write('app/project.yaml', stringify({ ...project, tasks: { check, maxAttempts: 1, maxParallel: 1 } }));
  const log = await box.gitIn(repo, 'log', '--no-merges', '--format=%h %s', `--max-count=${count}`, '--', ...paths);
  for (const line of log.split('\n')) {
    const [commit] = line.split(' ');
    await box.gitIn(repo, 'branch', `before-${commit}`, `${commit}^`);
    const front = stringify({ status: 'queued', base: `before-${commit}` });
    box.write(`app/tasks/${commit}.md`, `---\n${front}---\n# ${line}\n@@run git read-tree -u --reset ${commit}\n`);
  }
  await trust(box.open(), [box.open().tree.require('app')]);
  const engine = fakeEngine(box.open);
  const { stop } = await startDaemon(box.open(), { port: 0, host: '127.0.0.1' }, () => {}, engine);
  const list = () => listTasks(box.open(), engine);
  while ((await list()).some(({ status }) => status === 'queued' || status === 'running')) await sleep(2000);
  for (const { status, verdict, title, findings } of await list()) {
    console.log(`${verdict ?? status}  ${title}`);
    for (const each of findings) console.log(`    ${each.code}  ${placeOf(each) ?? ''}  ${each.message}`);
  }
  await stop();
} finally {
  await box.close();
}
