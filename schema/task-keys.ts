/** A task's front matter may hold keys of the person's own. This tells those from a key of Croft's that is misspelt. */
import { PERMISSION_MODES } from './inheritable.ts';
import { findWord, isTypoOf } from './spelling.ts';
import { TASK_STATUSES } from './task-status.ts';

interface Lookalikes {
  key: string;
  /** Spellings, besides the key's own, whose typos count too. */
  spellings?: string[];
  /** What other tools call the same thing. */
  synonyms?: string[];
  /** Where this is given, a lookalike counts only with one of these values. */
  values?: readonly string[];
}

/** The keys that Croft writes are left out, because nobody types them. */
const LOOKALIKES: Lookalikes[] = [
  { key: 'status', synonyms: ['state'], values: TASK_STATUSES },
  {
    key: 'after',
    spellings: ['dependencies', 'dependsOn'],
    synonyms: [
      'dependency',
      'depends',
      'deps',
      'blockedBy',
      'requires',
      'needs',
      'prerequisites',
      'waitFor',
      'parents',
    ],
  },
  { key: 'priority', synonyms: ['prio'] },
  { key: 'split', synonyms: ['plan'], values: ['true', 'yes'] },
  { key: 'host' },
  { key: 'permissionMode', synonyms: ['mode', 'permission', 'permissions'], values: PERMISSION_MODES },
  { key: 'engine' },
  { key: 'model' },
  { key: 'tools', synonyms: ['allowedTools'] },
  { key: 'base', synonyms: ['baseBranch'] },
  { key: 'check' },
];

/** Words in their own right, though each is one letter away from a key. */
const ORDINARY_WORDS = ['alter', 'case', 'cost', 'ease', 'ghost', 'hot', 'lost', 'modal', 'mode', 'most', 'post'];

function isEmpty(value: unknown): boolean {
  return value === null || value === '' || (Array.isArray(value) && value.length === 0);
}

/** The key that an unknown key was probably meant to be. Nothing is lost with an empty value, so that gives none. */
export function findMeantKey(typed: string, value: unknown): string | undefined {
  if (isEmpty(value)) return undefined;
  const mayBeTypo = findWord(typed, ORDINARY_WORDS) === undefined;
  return LOOKALIKES.find(({ key, spellings = [], synonyms = [], values }) => {
    const word = typeof value === 'boolean' ? String(value) : value;
    if (values && (typeof word !== 'string' || findWord(word, values) === undefined)) return false;
    if (findWord(typed, synonyms) !== undefined) return true;
    return mayBeTypo && [key, ...spellings].some((spelling) => isTypoOf(typed, spelling));
  })?.key;
}
