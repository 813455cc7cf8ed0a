import { appendFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { sandbox, until } from '../support/sandbox.ts';
import { INJECT } from './support.ts';

async function failing(atStart?: string) {
  const box = await sandbox({ timings: { firstPagesMs: 0 } });
  const faults = join(box.dir, 'faults');
  const cause = (fault: string, detail = '') => box.write(join(faults, fault), detail);
  if (atStart) cause(atStart);
  box.write('bees/project.yaml', 'name: Bees');
  const running = await box.up([], { ...INJECT, FAULTS: faults });
  const list = async () => (await running.api('GET', '/api/projects')).body;
  const problems = async () => {
    const { root, projects } = await list();
    return [root, ...projects]
      .flatMap((project) => project.problems.map(({ message, hint }) => `${message} ${hint}`))
      .join('\n');
  };
  const names = async () => (await list()).projects.map(({ name }) => name);
  await until(() => box.exists('bees/.gitignore'));
  return { box, running, cause, mend: (fault: string) => rmSync(join(faults, fault)), problems, names };
}

it('reports a full disk, changes nothing meanwhile, and heals', async () => {
  const { box, running, cause, mend, problems } = await failing();
  cause('full');
  box.write('wasps/project.yaml', 'name: Wasps');
  await expect.poll(problems).toMatch(/no space left.*disk is full/);
  expect((await running.api('PUT', '/api/projects/bees', { name: 'B' })).body.error).toContain('no space left');
  expect(box.read('bees/project.yaml')).toBe('name: Bees');
  mend('full');
  await until(() => box.exists('wasps/.gitignore'));
  await expect.poll(problems).not.toContain('no space left');
});

it('keeps an unreadable folder listed with its cause, and heals', async () => {
  const { box, cause, mend, problems } = await failing();
  cause('unreadable', box.path('bees'));
  box.write('bees/notes.md', 'one');
  await expect.poll(problems).toContain('the folder cannot be read: EACCES');
  mend('unreadable');
  box.write('bees/notes.md', 'two');
  await expect.poll(problems).not.toContain('EACCES');
});

it('reports the watch limit, follows edits without watches, and heals', async () => {
  const { box, mend, problems, names } = await failing('watch');
  await expect.poll(problems).toContain('fs.inotify.max_user_watches');
  box.write('bees/project.yaml', 'name: Wasps');
  await expect.poll(names).toEqual(['Wasps']);
  mend('watch');
  await expect.poll(problems).not.toContain('cannot watch');
});

it("sees an edit whose event was lost in a flood that overflowed the kernel's queue", async () => {
  const { box, running, names } = await failing();
  box.write('noise/project.yaml', 'name: Noise');
  await until(() => box.exists('noise/.gitignore'));
  process.kill(running.pid, 'SIGSTOP');
  for (let n = 0; n < 20_000; n++) appendFileSync(box.path(`noise/${n % 2}.log`), 'x');
  box.write('bees/project.yaml', 'name: Wasps');
  process.kill(running.pid, 'SIGCONT');
  await expect.poll(names).toEqual(['Wasps', 'Noise']);
});

it('refuses a taken port and a second `croft up`, and starts once they are free', async () => {
  const [first, second] = await Promise.all([sandbox(), sandbox()]);
  const running = await first.up();
  const port = new URL(running.url).port;
  expect(await second.run(['up', '--port', port])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(`Port ${port} is in use`),
  });
  expect(await first.run(['up'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(`already running for ${first.root} at ${running.url}`),
  });

  await running.stop('SIGKILL');
  const again = await first.up();
  await first.croft('down');
  expect(await again.ended).toBe(0);
  expect(await second.croft('up', '--background')).toContain('http://127.0.0.1:');
});

it('stops when its root is moved, leaves nothing at the old place, and starts at the new one', async () => {
  const { box, running } = await failing();
  await until(async () => (await box.json('plan')).steps.length === 0);
  const old = box.root;
  box.root = join(box.dir, 'moved');
  renameSync(old, box.root);
  expect(await running.ended).toBe(1);
  expect([running.output().includes('was moved or removed'), box.exists(old)]).toEqual([true, false]);
  expect((await (await box.up()).api('GET', '/api/projects/bees')).body.project.dir).toBe(box.path('bees'));
});
