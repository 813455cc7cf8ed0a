import { expect, it } from 'vitest';
import { sandbox, until } from '../support/sandbox.ts';
import { startAsRelease } from './support/running.ts';
import { CHATS, layWorkspace } from './support/stored.ts';

it('lets an agent that the release started end its turn, and then restarts it once, in the same chat', async () => {
  const box = await sandbox({ claude: true, init: false, env: { CROFT_MACHINE: 'laptop' } });
  await layWorkspace(box);
  await box.claude.trust(box.root);
  const { pid, livePids, type } = await startAsRelease(box);
  await type('Count the hives @@hold');
  await until(() => box.claude.requests.some(({ kind, prompt }) => kind === 'text' && prompt.includes('@@hold')));

  const { api } = await box.up();
  const session = async () => (await api('GET', '/api/sessions?project=bees')).body[0];
  expect(await session()).toMatchObject({ session_id: 'bees-sky', status: 'active', pid, chat: CHATS.sky });
  expect((await box.json('plan')).steps.filter(({ kind }) => kind === 'restart')).toEqual([]);
  box.claude.mock.release();
  const restarted = await until(async () => {
    const now = await session();
    return now.pid !== pid && now.pid;
  });

  expect(await box.croft('send', 'bees/sky', 'Which word?', '--wait')).toBe('echo: Which word?');
  const request = box.claude.requests.find(({ kind, prompt }) => kind === 'text' && prompt === 'Which word?');
  expect(JSON.stringify(request?.body.messages)).toContain('echo: The word is APPLE');
  expect(JSON.stringify(request?.body.messages)).toContain('echo: Count the hives');
  expect(await box.croft('send', 'bees/sky', '@@tool mcp__croft__list_agents {}', '--wait')).toBe('tool done');

  await until(async () => (await session()).status === 'idle');
  expect(await session()).toMatchObject({ pid: restarted, chat: CHATS.sky });
  expect(await livePids()).toBe(String(restarted));
});
