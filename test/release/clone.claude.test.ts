import { expect, it } from 'vitest';
import { sandbox, until } from '../support/sandbox.ts';
import { CHATS, clonePushed } from './support/stored.ts';

it('restores every chat from a clone of what the release pushed, and resumes one', async () => {
  const box = await sandbox({ claude: true, init: false });
  await clonePushed(box);
  const snapshot = 'origin/croft-chats/laptop';
  const files = (await box.git('ls-tree', '-r', '--name-only', snapshot)).split('\n');
  const transcripts = files.filter((file) => file.endsWith('.jsonl'));
  // Or the sweeper would compete with the agent for the machine.
  await box.croft('pause');
  const { api } = await box.up();

  await until(() => files.every((file) => box.exists(file)));
  expect(transcripts).toHaveLength(9);
  for (const file of transcripts) expect(box.read(file)).toBe(`${await box.git('show', `${snapshot}:${file}`)}\n`);
  const get = async (path: string) => (await api('GET', `/api/projects/bees/${path}`)).body;
  expect((await get(`chats/${CHATS.archived}`)).chat).toMatchObject({ agent: 'alloy', archived: true });
  expect((await get('files?path=OVERVIEW.md')).content).toContain('The bees are well.');

  await box.croft('trust', '--all');
  expect(await box.croft('send', 'bees/sky', 'Which word?', '--wait')).toBe('echo: Which word?');
  const request = box.claude.requests.find(({ kind, prompt }) => kind === 'text' && prompt === 'Which word?');
  expect(JSON.stringify(request?.body.messages)).toContain('echo: The word is APPLE');
  await expect.poll(() => box.read(`bees/.chats/${CHATS.sky}.jsonl`)).toContain('echo: Which word?');
});
