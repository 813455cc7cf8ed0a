/** zod's issues in a person's words. */
import type * as z from 'zod';
import { CroftError } from './error.ts';
import { didYouMean } from './spelling.ts';

export interface Explained {
  message: string;
  hint: string;
}

const TYPES: Record<string, [name: string, hint: string]> = {
  string: ['text', 'Put it in quotes.'],
  boolean: ['true or false', 'Write true or false.'],
  number: ['a number', 'Write digits only, with a point for a fraction.'],
  int: ['a whole number', 'Write digits only.'],
  object: ['a map', 'Put each "key: value" on an indented line of its own.'],
  record: ['a map of names', 'Put each name on an indented line of its own, followed by a colon.'],
};

function cause(issue: z.core.$ZodIssue): [predicate: string, hint: string] {
  if (issue.input === undefined && issue.code !== 'custom' && issue.code !== 'invalid_key')
    return ['is missing', 'Add it.'];
  switch (issue.code) {
    case 'custom':
      return [issue.message, String(issue.params?.hint ?? '')];
    case 'invalid_key':
      return issue.issues[0] ? cause(issue.issues[0]) : ['is not a valid name', 'Rename it.'];
    case 'invalid_value': {
      const words = issue.values.map(String);
      const guess = typeof issue.input === 'string' ? didYouMean(issue.input, words) : undefined;
      return ['is not a known value', guess ?? `Use one of: ${words.join(', ')}.`];
    }
    case 'invalid_type': {
      const [name, hint] = TYPES[issue.expected] ?? [issue.expected, ''];
      return [`is not ${name}`, hint];
    }
    case 'too_small':
      return issue.origin === 'string'
        ? ['is empty', 'Give it a value.']
        : ['is too small', `${issue.inclusive ? 'The least is' : 'It must be more than'} ${issue.minimum}.`];
    case 'too_big':
      return issue.origin === 'string'
        ? ['is too long', `The most is ${issue.maximum} characters.`]
        : ['is too large', `The most is ${issue.maximum}.`];
    default:
      return [`is not valid: ${issue.message}`, ''];
  }
}

export function isUnknownKey(issue: z.core.$ZodIssue): boolean {
  return issue.code === 'custom' && issue.params?.unknownKey === true;
}

/** The issue must come from a parse with `reportInput`. */
export function explain(issue: z.core.$ZodIssue): Explained {
  // Of a union's forms, the one that was meant is the one that has the input's type.
  const tried = issue.code === 'invalid_union' ? issue.errors.flatMap((each) => each.slice(0, 1)) : [];
  const meant = tried.find(({ code, path }) => code !== 'invalid_type' || path.length > 0) ?? tried[0];
  if (meant) return explain({ ...meant, path: [...issue.path, ...meant.path] });
  const [predicate, hint] = cause(issue);
  const shown = ['string', 'number'].includes(typeof issue.input) && issue.code !== 'invalid_key';
  // A URL that is refused is malformed, so there is no telling where its password ends.
  const mayBeSecret = shown && /:.*@/s.test(String(issue.input));
  const value = shown && !mayBeSecret && issue.input !== '' ? JSON.stringify(String(issue.input).slice(0, 80)) : '';
  const key = issue.path.filter((step) => typeof step === 'string').join('.');
  return { message: [key || (value ? '' : 'the input'), value, predicate].filter(Boolean).join(' '), hint };
}

/** Parses an argument or a request body, and refuses it with its first fault. */
export function parseInput<Output>(schema: z.ZodType<Output>, input: unknown): Output {
  const result = schema.safeParse(input, { reportInput: true });
  if (result.success) return result.data;
  const [first] = result.error.issues.map(explain);
  throw new CroftError('invalid', first?.message ?? 'The input is not valid', first?.hint);
}
