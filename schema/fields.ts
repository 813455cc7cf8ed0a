/**
 * Building blocks that take values as people type them. YAML reaches them with every scalar still a string, so that
 * `name: 1.10` keeps its zero; JSON reaches them with real numbers and booleans.
 */
import * as z from 'zod';
import { readDays } from './dates.ts';
import { didYouMean, findWord } from './spelling.ts';

/** How a check reports: zod carries the hint in `params`. The message continues a sentence that starts with the key. */
export function fault(message: string, hint: string): { message: string; params: { hint: string } } {
  return { message, params: { hint } };
}

export function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function isBlank(value: unknown): boolean {
  return value === null || value === undefined || (typeof value === 'string' && value.trim() === '');
}

export const text = z.string().trim();

const FLAGS = new Map([
  ...['true', 'yes', 'y', 'on', '1'].map((word) => [word, true] as const),
  ...['false', 'no', 'n', 'off', '0'].map((word) => [word, false] as const),
]);

export function readFlag(value: unknown): unknown {
  return typeof value === 'string' ? (FLAGS.get(value.trim().toLowerCase()) ?? value) : value;
}

export const flag = z.preprocess(readFlag, z.boolean());

export function numeric<Schema extends z.ZodType<number>>(schema: Schema): z.ZodPreprocess<Schema> {
  const decimal = /^\s*[+-]?(\d+\.?\d*|\.\d+)\s*$/;
  return z.preprocess((value) => (typeof value === 'string' && decimal.test(value) ? Number(value) : value), schema);
}

export function oneOf<const Words extends readonly [string, ...string[]]>(words: Words): z.ZodType<Words[number]> {
  return z.preprocess(
    (value) => (typeof value === 'string' ? (findWord(value, words) ?? value) : value),
    z.enum(words),
  );
}

export const day = z.preprocess((value, context) => {
  if (typeof value !== 'string') return value;
  const [first, second] = readDays(value.trim());
  if (first === undefined) {
    context.addIssue({ code: 'custom', ...fault('is not a date', 'Write it as YYYY-MM-DD.') });
  } else if (second !== undefined) {
    context.addIssue({ code: 'custom', ...fault('is an ambiguous date', `Write ${first} or ${second}.`) });
  }
  return first;
}, z.string());

/** A list, or its only item alone. With `commas`, also `a, b` on one line. Blank items are dropped. */
export function listOf<Item>(item: z.ZodType<Item>, { commas = false } = {}): z.ZodType<Item[]> {
  const toItems = (value: unknown): unknown[] => {
    const items: unknown[] = commas && typeof value === 'string' ? value.split(',') : [value].flat();
    return items.map((each) => (isBlank(each) ? undefined : each));
  };
  return z
    .preprocess(toItems, z.array(item.optional()))
    .transform((items) => items.filter((each) => each !== undefined));
}

/** A map with known keys, in any letter case. A blank value counts as absent. */
export function section<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodPreprocess<z.ZodObject<Shape, z.core.$strict>> {
  const keys = Object.keys(shape);
  const hint = (typed: string): string =>
    didYouMean(typed, keys) ?? 'It is ignored. Check its spelling and indentation.';
  return z.preprocess((value, context) => {
    if (!isMap(value)) return isBlank(value) ? {} : value;
    const known: Record<string, unknown> = {};
    for (const [typed, each] of Object.entries(value)) {
      const key = findWord(typed, keys);
      if (key === undefined) {
        const params = { hint: hint(typed), unknownKey: true };
        context.addIssue({ code: 'custom', path: [typed], message: 'is not a known key', params });
      } else if (key in known) {
        context.addIssue({ code: 'custom', path: [typed], ...fault(`repeats ${key}`, 'Keep one of the two.') });
      } else if (!isBlank(each)) known[key] = each;
    }
    return known;
  }, z.strictObject(shape));
}
