import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { findOwner } from '../../reconciler/adapters/state/owner.ts';
import { packageDir } from '../../reconciler/package.ts';
import { sandbox, until } from '../support/sandbox.ts';
import { workOnTask } from '../support/task-model.ts';

const MAX_PACKED_BYTES = 2_000_000;

it('packs a small tarball that runs an agent, lands a task and serves pages with only its dependencies beside it', async () => {
  const box = await sandbox({ claude: true, init: false });
  const options = { cwd: box.dir, env: { ...box.env, CROFT_ROOT: box.root }, extendEnv: false };
  // dist/ is already built, and other tests are running it.
  const pack = ['pack', packageDir, '--json', '--offline', '--ignore-scripts'];
  const [{ filename, size, files }] = JSON.parse((await execa('npm', pack, options)).stdout);
  const tops = new Set<string>(files.map(({ path }: { path: string }) => path.split('/')[0]));
  expect([...tops].filter((name) => !/^(LICENSE|README.md|CHANGELOG.md|package.json)$/.test(name))).toEqual([
    'data-template',
    'dist',
  ]);
  expect(size).toBeLessThan(MAX_PACKED_BYTES);

  await execa('tar', ['-xzf', filename], options);
  const installed = join(box.dir, 'package');
  const { dependencies, bin } = JSON.parse(readFileSync(join(installed, 'package.json'), 'utf8'));
  expect(Object.keys(dependencies).filter((name) => name.includes('astro'))).toEqual([]);
  for (const name of Object.keys(dependencies)) {
    const link = join(installed, 'node_modules', name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(packageDir, 'node_modules', name), link);
  }

  const croft = async (...args: string[]) => (await execa(join(installed, bin.croft), args, options)).stdout;
  await croft('up', '--background');
  await croft('new', 'Bee Keeping');
  await croft('trust', 'bee-keeping');
  expect(await croft('send', 'bee-keeping', 'hello there', '--wait')).toContain('echo: hello there');
  const { url } = findOwner(box.path('.git/croft'), box.root)!;
  const headers = { authorization: `Bearer ${await croft('token')}` };
  expect(await (await fetch(`${url}/p/bee-keeping/`, { headers })).text()).toContain('Bee Keeping');

  const repo = await box.repo('api');
  box.claude.mock.options.respond = workOnTask;
  await croft('new', 'api', '--path', repo);
  await croft('trust', 'api');
  await croft('task', 'api', '@@run touch fixed', '--name', 'login');
  await until(() => box.read('api/tasks/login.md').includes('status: review'));
  await croft('land', 'api/login');
  expect(await box.gitIn(repo, 'ls-tree', '--name-only', 'main')).toContain('fixed');

  await croft('build', '--out', 'site');
  expect(box.read('../site/index.html')).toContain('Bee Keeping');
});
