/** 30 tasks in review are landed by `croft land --ready`, on default settings, with a check that takes 5 s. */
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { type Machine, scratchMachine } from '../support/machine.ts';
import { NO_SWEEPER, workOnTask } from '../support/task-model.ts';
import { poll, timed } from './measure.ts';

const NAMES = Array.from({ length: 30 }, (_, at) => `t${at + 1}`);

const CASES = {
  'All pass': { slug: 'plain', rehearse: false, test: 'true' },
  'One fails beside another': { slug: 'culprit', rehearse: false, test: '! test -f t4 -a -f t20' },
  'After a rehearsal': { slug: 'rehearsed', rehearse: true, test: 'true' },
};

const seconds = (ms: number) => `${(ms / 1000).toFixed(1)} s`;

async function measureCase(box: Machine, { slug, rehearse, test }: (typeof CASES)['All pass']) {
  const repo = await box.repo(slug);
  const counter = join(box.dir, `${slug}-checks`, 'count');
  box.write(counter, '');
  // The culprit's next round is no part of the landing.
  const check = `test -f mended || echo >> ${counter}; sleep 5; ${test}`;
  const settings = { path: repo, sandbox: { write: [join(counter, '..')] }, tasks: { check, rehearse } };
  const lines = Object.entries(settings).map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`);
  box.write(`${slug}/project.yaml`, lines.join('') + NO_SWEEPER);
  await box.croft('trust', slug);
  for (const name of NAMES)
    box.write(
      `${slug}/tasks/${name}.md`,
      `---\nstatus: queued\n---\n# Do ${name}\n@@run touch ${name}\n@@mend mv ${name} mended\n`,
    );
  await poll(() => NAMES.every((name) => box.read(`${slug}/tasks/${name}.md`).includes('verdict: ready')), 1000);
  if (rehearse) await poll(() => box.exists(`.git/croft/tasks/${slug}/rehearsal/last.json`), 1000);

  const before = box.read(counter).length;
  const began = Date.now();
  const ms = await timed(() => box.run(['land', '--ready', slug]));
  const landedMs = statSync(join(repo, '.git/refs/heads/main')).mtimeMs - began;
  const landed = Number(await box.gitIn(repo, 'rev-list', '--count', 'main')) - 1;
  return { ms, landedMs, checks: box.read(counter).length - before, landed };
}

export async function measureQueue(note: (figure: string, value: string) => void) {
  const box = await scratchMachine({ claude: true, settings: 'maxUnattendedRuns: 100\n' });
  try {
    box.claude.mock.options.respond = workOnTask;
    await box.up();
    for (const [figure, setting] of Object.entries(CASES)) {
      const { ms, landedMs, checks, landed } = await measureCase(box, setting);
      note(
        figure,
        `${landed} landed, on ${checks} checks, in ${seconds(landedMs)}, and cleared away in ${seconds(ms)}`,
      );
    }
  } finally {
    await box.close();
  }
}
