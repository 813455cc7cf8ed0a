/** One thing that a push would not save. */
export interface Gap {
  kind:
    | 'no-remote'
    | 'uncommitted'
    | 'too-large'
    | 'nested-repo'
    | 'chats-off'
    | 'chats-pending'
    | 'chats-not-carried'
    | 'checkout'
    | 'outside'
    | 'unchecked';
  /** The slugs that it concerns; "default" is the root. Empty for the workspace as a whole. */
  projects: string[];
  /** What, and why. */
  message: string;
  hint: string;
}

export function countOf(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function namesOf(names: string[]): string {
  return names.slice(0, 3).join(', ') + (names.length > 3 ? ` and ${names.length - 3} more` : '');
}
