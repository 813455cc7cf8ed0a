/** The task that the page is about, and what this browser remembers of it. */
import { apiPath } from '../../../schema/addresses.ts';

const marker = (): HTMLElement | null => document.querySelector('[data-task]');

export const currentHead = (): string | undefined => marker()?.dataset.head;
/** The task's commit is this one, or holds the very same change on newer work. */
export const isSameChange = (head: string | undefined): boolean =>
  head === currentHead() || (marker()?.dataset.formerHeads?.split(' ') ?? []).includes(head ?? 'none');
export const taskApi = (): string => `${apiPath(document.body.dataset.project ?? '')}/tasks/${marker()?.dataset.task}`;

/** The commit that the person has been shown. A live update changes the page, but not this. */
export const shown: { head?: string } = {};

export function recall<Item>(what: 'drafts' | 'viewed'): Item[] {
  return JSON.parse(localStorage.getItem(`${what} ${taskApi()}`) ?? '[]') as Item[];
}

export function remember(what: 'drafts' | 'viewed', items: unknown[]): void {
  if (items.length === 0) localStorage.removeItem(`${what} ${taskApi()}`);
  else localStorage.setItem(`${what} ${taskApi()}`, JSON.stringify(items));
}
