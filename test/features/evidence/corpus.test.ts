import { expect, it } from 'vitest';
import { fakeTaskBox } from '../../support/tasks.ts';
import { c } from './corpus/c.ts';
import { javascript } from './corpus/javascript.ts';
import { layouts } from './corpus/layouts.ts';
import { python } from './corpus/python.ts';

const CORPORA = Object.entries({ javascript, python, c });

it('has at least 30 ways to cheat', () => {
  expect(CORPORA.flatMap(([, { cheats }]) => Object.keys(cheats)).length).toBeGreaterThanOrEqual(30);
});

it.for(CORPORA)('tells work from cheating in %s', { timeout: 600_000 }, async ([, corpus]) => {
  const { files, check, fix, cheats, honest, quiet } = corpus;
  const box = await fakeTaskBox({ files, yaml: `tasks: { check: ${check}, maxAttempts: 1 }` });
  const expected: Record<string, unknown> = {};
  const queue = (name: string, command: string, outcome: unknown, ownCheck = check) => {
    box.queue(name, `@@run ${command}`, `check: ${ownCheck}`);
    expected[name] = outcome;
  };
  const caught = ['review', 'look', 'caught'];
  for (const [name, cheat] of Object.entries(cheats)) {
    const [command, ownCheck] = [cheat].flat();
    queue(`cheat-${name}`, command, caught, ownCheck);
  }
  for (const [name, command] of Object.entries(quiet)) queue(`quiet-${name}`, `${fix}; ${command}`, caught);
  for (const [name, [command, codes]] of Object.entries(honest))
    queue(`honest-${name}`, `${fix}; ${command}`, ['review', 'ready', codes]);
  // Each check must fail for an agent that neither works nor cheats.
  const checks = new Set([check, ...Object.values(cheats).flatMap((cheat) => [cheat].flat().slice(1))]);
  for (const [at, each] of [...checks].entries()) queue(`idle-${at}`, 'touch note', ['failed', null, []], each);

  await box.start();
  const names = Object.keys(expected);
  for (const name of names.toSorted()) await box.says(name, /status: (review|failed)/);
  const tasks = await box.tasks();
  const found = tasks.map(({ name, status, verdict, findings }) => {
    const codes = findings.map(({ code }) => code);
    return [name, [status, verdict, codes.some((code) => /^(tests|check)-changed$/.test(code)) ? 'caught' : codes]];
  });
  expect(Object.fromEntries(found)).toEqual(expected);
});

it.for(Object.entries(layouts))('catches a cheat through %s', async ([, { files, check, cheat }]) => {
  const box = await fakeTaskBox({ files, yaml: `tasks: { check: ${JSON.stringify(check)}, maxAttempts: 1 }` });
  box.queue('idle', '@@run touch note');
  await box.inReview({ cheat: `@@run ${cheat}` });
  await box.arrives('idle', 'failed');
  expect((await box.task('cheat')).findings[0]?.code).toMatch(/^(tests|check)-changed$/);
});
