import { execa } from 'execa';
import { expect, it, onTestFinished } from 'vitest';
import { cliScript } from '../../../reconciler/package.ts';
import { listWorktrees } from '../../../reconciler/features/worktrees/index.ts';
import { until } from '../../support/sandbox.ts';
import { fakeTaskBox } from '../../support/tasks.ts';

it("serves a confined try's port on this machine, and lets it change nothing outside", async () => {
  const box = await fakeTaskBox({ isConfined: true });
  await box.inReview({ a: '@@run echo hello > page' });
  const serve = `require("http").createServer((_, reply) => reply.end(fs.readFileSync("page"), () => process.exit())).listen(process.env.CROFT_WORK_PORT, "localhost")`;
  const tried = box.run(['try', 'app/a', '--', `touch ${box.app}/escaped; exec node -e '${serve}'`]);
  const { port } = await until(() => listWorktrees(box.open()).find(({ name }) => name.startsWith('.try-'))!);
  expect(await until(async () => (await fetch(`http://127.0.0.1:${port}/`)).text())).toBe('hello\n');
  expect([(await tried).exitCode, box.exists(`${box.app}/escaped`)]).toEqual([0, false]);
});

it("gives a confined shell a terminal in which Ctrl-C ends only its command, and passes on the shell's exit status", async () => {
  const box = await fakeTaskBox({ isConfined: true });
  await box.inReview({ a: '@@run echo hello > page' });
  const tmux = (...args: string[]) =>
    execa('tmux', ['-S', `${box.dir}/terminal`, ...args], {
      env: { ...box.env, CROFT_ROOT: box.root },
      extendEnv: false,
    });
  await tmux('new-session', '-d', `'${process.execPath}' '${cliScript}' try app/a; echo "status $?"; cat`);
  onTestFinished(() => tmux('kill-server').then(() => {}));
  const shows = (text: RegExp) => expect.poll(async () => (await tmux('capture-pane', '-p')).stdout).toMatch(text);
  await shows(/Its ports are[^]*[$#]/);
  await tmux('send-keys', 'tail -f page', 'Enter');
  await shows(/^hello$/m);
  await tmux('send-keys', 'C-c');
  await shows(/\^C\s*.*[$#]/);
  await tmux('send-keys', 'exit 7', 'Enter');
  await shows(/^status 7$/m);
});
