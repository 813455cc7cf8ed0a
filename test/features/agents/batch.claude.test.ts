import { expect, it } from 'vitest';
import { fleetBox } from '../../support/fleet.ts';
import { until } from '../../support/sandbox.ts';

it("lists the messages of all a project's agents, and runs the next one after a Stop in batch mode", async () => {
  const box = await fleetBox({
    projects: { bees: 'driveMode: batch\nagents: { sky: {}, adam: {} }' },
    settings: 'sweepMinutes: 0',
  });
  const { api } = await box.up();
  const first = await box.send('bees/adam', '@@hold');
  await until(() => box.prompts().length === 1);
  const second = await box.send('bees/adam', 'Next one');
  expect(await box.croft('inbox', 'bees')).toContain('Next one');
  expect(await box.croft('inbox', 'bees/sky')).toContain('No message is waiting');

  await box.reaches('bees-adam', 'active');
  await api('POST', '/api/sessions/bees-adam/stop');
  expect((await box.answer(first)).error).toContain('interrupted');
  expect((await box.answer(second)).reply).toContain('Next one');
});
