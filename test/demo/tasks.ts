/** The demo's tasks. Each is really run, checked and landed, and ends in another state. */
import { setTimeout as sleep } from 'node:timers/promises';
import { FINISH_REPLY } from '../../schema/finish.ts';
import type { Machine } from '../support/machine.ts';
import { callTool, type Reply, say, type Turn } from '../support/mock-api.ts';
import { FINISH } from '../support/task-model.ts';

interface DemoTask {
  front: string;
  text: string;
  command?: string;
  reply?: string;
  outcome?: 'question';
  /** How long its agent seems to think. */
  seconds?: number;
}

const append = (file: string, text: string) => `cat >> ${file} <<'END'\n${text}\nEND`;

const TURNS_TEST = `
test('turns twice in a tide', () => {
  assert.equal(tides.turns(M2, 1, 13).length, 2);
});`;

const TASKS: Record<string, DemoTask> = {
  'document-units': {
    front: 'status: queued',
    text: '# Say which units are used\nThe README should tell metres from feet.',
    command: append('README.md', '\nHeights are in metres above chart datum, and times in UTC.'),
    reply: 'The README now names the units and the datum.',
  },
  'find-turns': {
    front: 'status: queued',
    text: '# Find high and low water\nCallers want the turning points, not the whole curve. Six minutes is close enough.',
    command:
      append(
        'src/predict.js',
        `
const STEP = 0.1; // hours

/** High and low water between two times, in order. */
export function turns(waves, from, to) {
  const found = [];
  for (let t = from; t < to; t += STEP) {
    const [before, now, after] = [t - STEP, t, t + STEP].map((at) => height(waves, at));
    if ((now - before) * (after - now) < 0) found.push({ t, height: now, kind: now > before ? 'high' : 'low' });
  }
  return found;
}`,
      ) + `\n${append('test/predict.test.js', TURNS_TEST)}`,
    reply:
      'Added `turns(waves, from, to)`, which samples the curve every six minutes.\n\nI took times to be in hours, as they are in `height`.',
  },
  'add-overtides': {
    front: 'status: queued',
    text: '# Add the overtides M4 and M6\nEstuaries are off without them.',
    command: append('src/predict.js', 'export const overtides = (m2) => [4, 6].map((n) => ({'),
    reply: 'Added `overtides`.',
  },
  'speed-up': {
    front: 'status: queued',
    text: '# Make height faster\nIt is called for every pixel of the chart.',
    command: `sed -i 's/Math.cos/Math.sin/' src/predict.js; sed -i 's/M2, 0), 2/M2, 0), 0/' test/predict.test.js`,
    reply: '`height` is faster now, and all tests pass.',
  },
  'name-harbours': {
    front: 'status: queued',
    text: '# Look harbours up by name',
    command: 'ls src',
    reply: 'Should "Newport" be the one in Wales or the one on the Isle of Wight?',
    outcome: 'question',
  },
  'format-times': {
    front: 'status: queued\nafter: document-units',
    text: '# Format times for people\nShow 6.5 hours as 06:30.',
    command: append(
      'src/format.js',
      'export const clock = (hours) => new Date(hours * 3_600_000).toISOString().slice(11, 16);',
    ),
    reply: 'Added `clock` in `src/format.js`.',
    seconds: 60,
  },
  'week-ahead': { front: 'status: queued\nafter: find-turns', text: '# List the week ahead\nUse `turns`.' },
  'tidal-streams': { front: 'status: todo', text: '# Predict tidal streams too' },
  'rewrite-in-rust': { front: 'status: dropped', text: '# Rewrite it in Rust' },
};

export const TASK_FILES = Object.fromEntries(
  Object.entries(TASKS).map(([name, { front, text }]) => [
    `tide-tables/tasks/${name}.md`,
    `---\n${front}\n---\n${text}\n`,
  ]),
);

export function replyToTask({ body, prompt, toolResult }: Turn, label: string): Reply | undefined {
  const chat = JSON.stringify(body.messages);
  const task = Object.values(TASKS).find(({ text }) => chat.includes(text.split('\n')[0]));
  if (!task?.command) return undefined;
  if (prompt.includes(task.text)) return callTool('Bash', { command: task.command });
  const { outcome = 'done', reply: summary } = task;
  if (!JSON.stringify(toolResult ?? '').includes(FINISH_REPLY))
    return callTool(FINISH, { outcome, summary: `${summary} ${label}` });
  return { ...say(`${task.reply}\n\n${label}`), pause: sleep((task.seconds ?? 0) * 1000, undefined, { ref: false }) };
}

/** Approves one, as a person would, which lets the slow one start. */
export async function landFirstTask(box: Machine) {
  while (!box.read('tide-tables/tasks/document-units.md').includes('status: review'))
    await sleep(500, undefined, { ref: false });
  await box.croft('land', 'tide-tables/document-units');
}
