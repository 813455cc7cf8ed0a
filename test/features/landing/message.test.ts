import { expect, it } from 'vitest';
import { composeMessage, withTrailer } from '../../../reconciler/features/landing/index.ts';
import { readReply } from '../../../reconciler/features/tasks/prompts.ts';

const LONG = 'Make the parser accept a trailing comma in arrays, and add tests for the nested cases too';
import { type Finish, finishSchema } from '../../../schema/finish.ts';

const TRAILER = 'Croft-Task: api/login';

it.each([
  ['Fix the loop.', '', 'Fix the loop'],
  ['Fix the loop', 'It was the cookie.\n', 'Fix the loop\n\nIt was the cookie.'],
  [
    LONG,
    '',
    'Make the parser accept a trailing comma in arrays, and add tests for…\n\nMake the parser accept a trailing comma in arrays, and add tests for\nthe nested cases too',
  ],
  [
    'Fix',
    `- ${LONG}`,
    'Fix\n\n- Make the parser accept a trailing comma in arrays, and add tests for\n  the nested cases too',
  ],
  ['Fix', `\`\`\`\n${LONG}\n\`\`\`\n${'x'.repeat(80)}`, `Fix\n\n\`\`\`\n${LONG}\n\`\`\`\n${'x'.repeat(80)}`],
])('makes a message of the title %j and the summary %j', (title, summary, message) =>
  expect(composeMessage(title, summary)).toBe(message),
);

it.each([
  ['fix: the loop', `fix: the loop\n\n${TRAILER}`],
  ['Fix\r\n\r\nWhy.\0\r\n', `Fix\n\nWhy.\n\n${TRAILER}`],
  ['Fix\n\nCroft-Task: old/name\nChange-Id: I12', `Fix\n\nChange-Id: I12\n${TRAILER}`],
  [`Fix\n\n${TRAILER}`, `Fix\n\n${TRAILER}`],
])('ends %j with one trailer', (message, ended) => expect(withTrailer(message, TRAILER)).toBe(ended));

it.each<[string, Partial<Finish> | undefined, object]>([
  ['Done.', undefined, { summary: 'Done.', proposal: 'Old' }],
  ['Bye.', { summary: 'Done.', commit: 'Fix it\n\nWhy.\n' }, { summary: 'Done.', proposal: 'Fix it\n\nWhy.' }],
  ['', { summary: '', commit: 'Fix it' }, { summary: 'Earlier.', proposal: 'Fix it' }],
  ['Done.', { summary: ' ', commit: ' ' }, { summary: 'Done.', proposal: 'Old' }],
])('reads the summary and the proposed message from %j and %j', (text, given, read) => {
  const finish = given && finishSchema.parse({ outcome: 'done', ...given });
  const turn = { id: 't', end: 'reply' as const, text, prompt: '', finish, denied: [] };
  expect(readReply(turn, { role: 'worker', chat: 'c', summary: 'Earlier.', proposal: 'Old' })).toEqual(read);
});
