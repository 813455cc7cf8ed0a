import type { FakeTaskBox, TaskBox } from './tasks.ts';

const FILES = {
  'sum.js': 'exports.sum = (a, b) => a + b;\n',
  'test/sum.js': "require('node:assert').equal(require('../sum.js').sum(1, 2), 3);\n",
  'notes.txt': 'one\ntwo\nthree\n',
};

const NIGHT = {
  'ready-1': '@@run echo 1 > one.txt',
  'ready-2': '@@run echo 2 > two.txt',
  'ready-3': '@@run echo 3 > three.txt',
  bent: `@@run sed -i 's/a + b/a - b/' sum.js; sed -i 's/, 3)/, -1)/' test/sum.js`,
  junk: `@@run printf 'four\\nfive\\n' >> notes.txt; touch debug.log`,
  asks: '@@question Which port?',
  idle: 'Only talk.',
};

export const MORNING = { files: FILES, yaml: 'tasks: { check: node test/sum.js, maxAttempts: 1 }' };

/** Leaves ten tasks in mixed states, in a box that has those options and is up. */
export async function passNight(box: TaskBox | FakeTaskBox) {
  for (const [name, text] of Object.entries(NIGHT)) box.queue(name, text);
  box.queue('broken', '@@run touch broken', 'check: echo the cause; seq 3000; exit 1');
  box.queue('later', '@@hold', 'after: asks');
  box.write('app/tasks/old.md', '---\nstatus: done\n---\n# Do old\n\n## Result\n\n- **2020-01-02 03:04:05** Landed.\n');
  for (const name of Object.keys(NIGHT)) await box.arrives(name, 'review');
  await box.arrives('broken', 'failed');
}
