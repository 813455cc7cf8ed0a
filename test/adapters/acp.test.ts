import { readdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { callOf } from '../../reconciler/adapters/acp/calls.ts';
import { makeHome } from '../../reconciler/adapters/acp/home.ts';
import { judge } from '../../reconciler/adapters/acp/rights.ts';
import { enginesSchema, findEngine } from '../../schema/engines.ts';
import { sandbox } from '../support/sandbox.ts';

const run = (command: unknown) => ({ kind: 'execute', rawInput: { command } }) as const;
const edit = (path: string) => ({ kind: 'edit', locations: [{ path }] }) as const;

it.each<[object, string]>([
  [run('npm test'), 'allow'],
  [run(['npm', 'test', '--', 'a']), 'ask'],
  [run('npm test -- a'), 'allow'],
  [run('npm tester'), 'ask'],
  [run('npm test; rm -r .'), 'ask'],
  [run('npm test $(rm a)'), 'ask'],
  [run('make'), 'allow'],
  [run('make clean'), 'ask'],
  [{ ...run('rm a'), title: 'croft_finish' }, 'ask'],
  [{ kind: 'other', title: 'croft_finish' }, 'allow'],
  [{ kind: 'execute', title: 'croft: add_task', rawInput: { tool: 'add_task' } }, 'allow'],
  [edit('/work/src/a'), 'allow'],
  [edit('/work/../a'), 'ask'],
  [edit('/work/.git'), 'ask'],
  [{ kind: 'edit' }, 'ask'],
])('answers a request for %j with %s', (call, ruling) => {
  const rules = ['Bash(npm test:*)', 'Bash(make)', 'Read'];
  expect(judge(callOf({ toolCallId: '1', ...call }), { dir: '/work', edits: 'here', otherwise: 'ask', rules })).toBe(
    ruling,
  );
});

it("gives a run the person's home, but for the engine's own folders, and follows no link that the last run left", async () => {
  const box = await sandbox({ init: false });
  const own = join(box.dir, 'own');
  for (const file of ['.nvm/node', 'data/mise/node', 'data/mine/login', 'data/mine/chat', 'kept/settings'])
    box.write(join(box.home, file), file);
  const mine = { command: 'mine', settings: ['~/.local/share/mine/login', '~/.local/share/mine/more/settings'] };
  const spec = findEngine(enginesSchema.parse({ mine }), 'mine')!;
  const setUpWorktree = () => makeHome(own, spec, { XDG_DATA_HOME: join(box.home, 'data') }, box.home);
  await setUpWorktree();
  rmSync(join(own, '.local/share/mine/more'), { recursive: true });
  symlinkSync(join(box.home, 'kept'), join(own, '.local/share/mine/more'));

  expect((await setUpWorktree()).env).toEqual({ HOME: own, XDG_DATA_HOME: join(own, '.local/share') });
  expect(readdirSync(join(own, '.local/share/mine'))).toEqual(['login', 'more']);
  expect(['.nvm', '.local/share/mise'].map((path) => readlinkSync(join(own, path)))).toEqual(
    ['.nvm', 'data/mise'].map((path) => join(box.home, path)),
  );
  expect(box.exists(join(box.home, 'kept/settings'))).toBe(true);
});

it.each([
  [{ claude: { command: 'a' } }, 'is not a name for an engine'],
  [{ mine: {} }, 'has no command'],
  [{ mine: { command: 'a', state: '/etc' } }, 'is not a path in the home folder'],
  [{ mine: { command: 'a', settings: '~/../other/key' } }, 'is not a path in the home folder'],
])('refuses the engines %j', (engines, message) =>
  expect(enginesSchema.safeParse(engines).error?.issues[0].message).toBe(message),
);
