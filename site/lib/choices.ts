/** What the selector offers, in its dialog and on its page. */
import type { Choice } from '../../reconciler/doors/pages/board.ts';
import { ROOT_SLUG } from '../../schema/names.ts';
import { byName } from '../../schema/order.ts';

const MAX_SHOWN = 50;

/** So that "cafe" finds "Café". */
export const fold = (text: string): string => text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();

/** The best matches, and a remark on the rest. */
export function findChoices(choices: Choice[], query: string, active?: string): { shown: Choice[]; remark: string } {
  const typed = fold(query.trim());
  const words = typed.split(' ');
  const rank = ({ name, handle: slug, status }: Choice): number => {
    if (typed === '') return slug === active ? 0 : status === 'archived' ? 2 : 1;
    return slug === typed ? 0 : fold(name).startsWith(typed) ? 1 : 2;
  };
  const found = choices
    .filter(({ name, handle: slug }) => words.every((word) => fold(`${name} ${slug}`).includes(word)))
    .sort((a, b) => rank(a) - rank(b) || byName(a.name, b.name));
  const more = found.length > MAX_SHOWN ? `${found.length - MAX_SHOWN} more. Type to narrow.` : '';
  return {
    shown: found.slice(0, MAX_SHOWN),
    remark: found.length === 0 && choices.length > 0 ? 'No project matches.' : more,
  };
}

export function noteOn({ handle: slug, status }: Choice): string {
  return slug === ROOT_SLUG ? 'root' : status === 'active' ? '' : status;
}
