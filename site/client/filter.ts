/** Narrows the list of projects. The choice lives in the address, so it survives a reload and can be shared. */
import { fold } from '../lib/choices.ts';
import { all, on, one, setText } from './dom.ts';
import { onRender } from './refresh.ts';

export function enableFilters(): void {
  if (!document.querySelector('[data-projects]')) return;
  on('input', '#filters [name]', (field) => {
    const { name, value } = field as HTMLInputElement;
    const address = new URL(location.href);
    if (value === '') address.searchParams.delete(name);
    else address.searchParams.set(name, value);
    history.replaceState(null, '', address);
    apply();
  });
  on('keydown', '#filters input', (_, event) => {
    if (event.key === 'Enter') bestMatch()?.click();
  });
  onRender(() => location.search !== '' && apply());
}

/** The project of the very name that was typed, or else the first that is shown. */
function bestMatch(): HTMLElement | undefined {
  const typed = fold(one<HTMLInputElement>('#filter').value.trim());
  const rows = all('.project:not([hidden])');
  const named = rows.find(
    (row) => row.dataset.project === typed || fold(one('.title', row).textContent.trim()) === typed,
  );
  return (named ?? rows[0])?.querySelector('a') ?? undefined;
}

/** A choice that is no longer offered, as when the last archived project is unarchived, leaves the address too. */
function fillIn(): URLSearchParams {
  const address = new URL(location.href);
  for (const field of all<HTMLInputElement>('#filters [name]')) {
    const value = address.searchParams.get(field.name) ?? '';
    if (field.value !== value) field.value = value;
    if (field.value === value) continue;
    field.value = '';
    address.searchParams.delete(field.name);
    history.replaceState(null, '', address);
  }
  return address.searchParams;
}

function apply(): void {
  const asked = fillIn();
  const words = fold(asked.get('q') ?? '').split(' ');
  const status = asked.get('status');
  const tag = asked.get('tag');
  const rows = all('.project');
  for (const row of rows) {
    const tags = all('.tag', row).map((each) => each.textContent);
    const texts = all('.title, .summary', row).map((each) => each.textContent);
    const text = fold([row.dataset.project, row.dataset.in, ...texts, ...tags].join(' '));
    row.hidden =
      !words.every((word) => text.includes(word)) ||
      (status !== null && row.dataset.status !== status) ||
      (tag !== null && !tags.includes(tag));
  }
  for (const group of all('[data-group]')) {
    const shown = all('.project:not([hidden])', group).length;
    group.hidden = shown === 0;
    for (const tally of all('.tally', group)) setText(tally, String(shown));
  }
  setText(one('#no-match'), rows.length > 0 && rows.every((row) => row.hidden) ? 'No project matches.' : '');
}
