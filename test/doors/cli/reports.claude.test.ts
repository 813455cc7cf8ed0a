import { expect, it } from 'vitest';
import { fleetBox } from '../../support/fleet.ts';
import { fetchLoggedIn } from '../../support/login.ts';
import { sandbox } from '../../support/sandbox.ts';

it('lists a broken file everywhere, while its running agent and other projects go on', async () => {
  const box = await fleetBox({ projects: { bees: 'agents: {ann: {run: always}}', wasps: '' } });
  const { url, api } = await box.up();
  const { pid } = await box.reaches('bees-ann', 'ready', 'idle');
  box.write('bees/project.yaml', 'name: Bees\n\tagents: {}\n');

  const problem = {
    severity: 'error',
    file: 'bees/project.yaml',
    line: 2,
    column: 1,
    message: 'a tab is used to indent',
  };
  const checked = await box.run(['check']);
  expect([checked.exitCode, checked.stdout]).toEqual([
    1,
    expect.stringContaining('bees/project.yaml:2:1  error  a tab is used to indent\n  Indent with spaces.'),
  ]);
  expect(await box.croft('status')).toContain('bees/project.yaml:2:1');
  expect((await api('GET', '/api/projects/bees')).body.project.problems).toContainEqual(
    expect.objectContaining(problem),
  );
  for (const page of ['/', '/p/bees/'])
    expect(await (await fetchLoggedIn(url + page)).text()).toContain(problem.message);

  expect(await box.ask('wasps', 'still there?')).toContain('still there?');
  expect((await box.session('bees-ann')).pid).toBe(pid);
});

it('reports the same status with Croft up and down, and writes nothing', async () => {
  const box = await sandbox();
  box.write('bees/project.yaml', 'name: "Bees \\e[31m"');
  const down = await box.json('status');
  const text = await box.croft('status');
  expect(box.exists('bees/.gitignore')).toBe(false);
  expect([text.includes('Croft is down'), text.includes('\x1b'), text.includes('no remote')]).toEqual([
    true,
    false,
    true,
  ]);

  const { url, api } = await box.up();
  const up = await box.json('status');
  expect(up).toMatchObject({ ...(await api('GET', '/api/projects')).body, url, sessions: down.sessions });
  expect(up.projects).toEqual(down.projects);
});

it.each([
  [['stauts'], 2, 'Did you mean status?'],
  [['up', '--port', 'x'], 2, 'number from 0 to 65535'],
  [['archive'], 2, 'name a project'],
  [['archive', 'bes'], 1, 'Did you mean "bees"?'],
  [['--root', 'nowhere', 'status'], 1, 'croft init'],
])('answers %j with exit code %i and no stack', async (args, exitCode, message) => {
  const box = await sandbox();
  box.write('bees/project.yaml', '');
  const result = await box.run(args);
  expect(result).toMatchObject({ exitCode, stderr: expect.stringContaining(message) });
  expect(result.stderr).not.toMatch(/^\s+at /m);
});
