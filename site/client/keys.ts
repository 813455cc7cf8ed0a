import { all, on } from './dom.ts';

/** A key presses the control that names it in `aria-keyshortcuts`; j and k walk the rows of a list. */
export function enableKeys(): void {
  document.addEventListener('keydown', (event) => {
    const typing = event.target instanceof Element && event.target.closest('input, textarea, select, dialog[open]');
    if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === 'j' || event.key === 'k') return walk(event.key === 'j' ? 1 : -1);
    const control = all('[aria-keyshortcuts]').findLast((each) => each.ariaKeyShortcuts === event.key);
    if (!control) return;
    event.preventDefault();
    control.focus();
    control.click();
  });
  on('click', '[data-close]', (button) => button.closest('dialog')?.close());
  // Only a press on the backdrop has the dialog itself as its target.
  on('mousedown', '#selector', (dialog, event) => {
    if (event.target === dialog) dialog.closest('dialog')?.close();
  });
}

function walk(step: number): void {
  const links = all('main .row:not([hidden]) a.title');
  links[Math.max(0, links.findIndex((link) => link === document.activeElement) + step)]?.focus();
}
