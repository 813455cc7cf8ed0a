import { expect, it } from 'vitest';
import { readTaskRecord, recordFile, tasksKeeper } from '../../../reconciler/features/tasks/record.ts';
import { sandbox } from '../../support/sandbox.ts';

async function withRecord() {
  const croft = (await sandbox()).open();
  await recordFile(croft, 'app', 'fix').write({
    phase: { kind: 'review', submission: { head: 'abc', message: 'Fix\n\nA secret' } },
    runs: [{ role: 'worker', chat: 'c1', summary: 'A secret', proposal: 'A secret' }],
    claim: 3,
    entries: [],
    seen: [],
  });
  return croft;
}

it("counts any claim under a project's new name as later than its own", async () => {
  const croft = await withRecord();
  await tasksKeeper.move(croft, 'app', 'api');
  expect(readTaskRecord(croft, 'api', 'fix')).toMatchObject({ phase: { kind: 'review' }, claim: 0 });
});

it("drops the agent's summary when its chat is forgotten", async () => {
  const croft = await withRecord();
  await tasksKeeper.erase!(croft, (chat) => chat === 'other');
  expect(readTaskRecord(croft, 'app', 'fix')?.runs[0].summary).toBe('A secret');
  await tasksKeeper.erase!(croft, (chat) => chat === 'c1');
  expect(JSON.stringify(readTaskRecord(croft, 'app', 'fix'))).not.toContain('A secret');
});
