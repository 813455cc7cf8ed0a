import { expect, it } from 'vitest';
import { inheritableSchema } from '../../schema/inheritable.ts';
import { parseInput } from '../../schema/issues.ts';

const read = (review: unknown) => parseInput(inheritableSchema, { tasks: { review } }).tasks?.review;

it.each([
  ['Yes', true],
  ['off', false],
  [
    { Model: 'opus', engine: 'Claude', instructions: '' },
    { model: 'opus', engine: 'claude' },
  ],
])('reads tasks.review %j', (typed, value) => expect(read(typed)).toEqual(value));

it.each([
  ['opus', 'tasks.review "opus" is not true or false'],
  [{ modle: 'opus' }, 'tasks.review.modle'],
  [{ engine: 'my agent' }, 'tasks.review.engine "my agent" is not the name of an engine'],
])('names what is wrong with tasks.review %j', (typed, message) => expect(() => read(typed)).toThrow(message));
