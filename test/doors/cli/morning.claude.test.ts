import { expect, it } from 'vitest';
import { MORNING, passNight } from '../../support/morning.ts';
import { taskBox } from '../../support/tasks.ts';

it('goes through a morning in the terminal', async () => {
  const box = await taskBox(MORNING);
  await box.up();
  await passNight(box);
  const table = await box.croft('tasks');
  expect(table).toMatch(/VERDICT +SIZE +AGE +COST/);
  expect(table).toMatch(
    /app\/ready-1 +review +ready +\+1 −0 +\dm[^]*app\/bent +review +look.*test\/sum\.js: It changes/,
  );
  expect([table.includes('app/old'), (await box.croft('tasks', '--all')).includes('app/old')]).toEqual([false, true]);

  expect(await box.croft('show', 'app/bent')).toMatch(
    /review · look · \w{7} · 2 files, \+2 −2[^]*tests-changed {2}test\/sum.js:1[^]*Summary[^]*passed[^]*Croft-Task: app\/bent[^]*modified +sum.js/,
  );
  expect(await box.croft('show', 'app/bent', '--log')).toMatch(/base's tests and check[^]*AssertionError/);
  expect(await box.croft('show', 'app/broken', '--log')).toMatch(/the cause\n1\n[^]*\n1500\n[^]*\n3000\n/);
  expect((await box.detail('broken')).check?.output).toMatch(/^the cause[^]*left out[^]*3000$/);

  expect(await box.croft('land', '--ready')).toMatch(/^(app\/ready-\d: Landed on main as \w{7}\.\n?){3}$/);
  expect(await box.croft('land', '--ready', 'app')).toContain('No task is ready');
  const refused = await box.run(['land', 'app/idle', 'app/later']);
  expect([refused.exitCode, refused.stderr]).toEqual([
    1,
    expect.stringMatching(/is unfinished[^]*--anyway[^]*later is queued/),
  ]);
  expect((await box.run(['send', 'app/ready-1', 'More'])).stderr).toContain(
    'app/ready-1 is done, so its agent has gone',
  );
  expect((await box.run(['diff', 'app/junk', '--since'])).stderr).toContain('no earlier round');

  // In order: bent, junk, asks, idle, broken.
  const answers = [
    'd',
    'x',
    'y',
    'a',
    'Tidy up. @@run sed -i s/four/4/ notes.txt; rm debug.log',
    'skip',
    'l',
    'y',
    'q',
  ];
  const sitting = await box.run(['review'], { input: `${answers.join('\n')}\n` });
  expect(sitting.stdout).toMatch(/1 of 5[^]*-exports.sum = \(a, b\) => a \+ b[^]*app\/bent: Dropped[^]*app\/idle: /);
  await box.says('junk', /In review: ready/);
  expect(
    (await box.tasks()).filter(({ status }) => status === 'done' || status === 'dropped').map(({ name }) => name),
  ).toEqual(['bent', 'idle', 'old', 'ready-1', 'ready-2', 'ready-3']);

  const since = await box.croft('diff', 'app/junk', '--since');
  expect(since.match(/^[+-]\w.*/gm)).toEqual(['-four', '+4']);
  expect(await box.croft('show', 'app/junk')).toMatch(/Your last remarks\n {2}Tidy up/);
  const tried = await box.run(['try', 'app/junk', '--', 'sh', '-c', 'tail -2 notes.txt; rm notes.txt; exit 3']);
  expect([tried.stdout, tried.exitCode]).toEqual(['4\nfive', 3]);
  expect(await box.inRepo('worktree', 'list')).not.toContain('.try-');
  expect(await box.croft('land', 'app/junk')).toContain('Landed on main');
});
