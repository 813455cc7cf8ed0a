import { on } from './dom.ts';

const KEY = 'croft-theme';

/** Runs before the first paint, so that a chosen theme never flashes the other. */
export function enableTheme(): void {
  const { dataset } = document.documentElement;
  try {
    dataset.theme = localStorage.getItem(KEY) ?? '';
  } catch {
    // Storage is switched off: the system's theme applies.
  }
  on('click', '#theme', () => {
    const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
    const other = system === 'dark' ? 'light' : 'dark';
    // Choosing the system's own theme goes back to following the system.
    dataset.theme = dataset.theme === other ? '' : other;
    localStorage.setItem(KEY, dataset.theme);
  });
}
