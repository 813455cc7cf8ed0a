import { expect, it } from 'vitest';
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
