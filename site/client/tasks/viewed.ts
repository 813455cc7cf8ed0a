/** A file that has been viewed stays folded until its contents change. */
import { all, on } from '../dom.ts';
import { onRender } from '../refresh.ts';
import { recall, remember } from './subject.ts';

function paintViewed(): void {
  const viewed = recall<string>('viewed');
  for (const box of all<HTMLInputElement>('[data-viewed]')) {
    const isViewed = viewed.includes(box.dataset.viewed ?? '');
    const fold = box.closest('details');
    if (fold && box.checked !== isViewed) fold.open = !isViewed;
    box.checked = isViewed;
  }
}

function noteViewed(box: HTMLElement): void {
  const { viewed: version } = box.dataset;
  const { checked } = box as HTMLInputElement;
  const others = recall('viewed').filter((each) => each !== version);
  remember('viewed', checked ? [...others, version] : others);
  box.closest('details')?.toggleAttribute('open', !checked);
  box.closest('details')?.scrollIntoView({ block: 'nearest' });
}

/** Not every browser unfolds what holds the target of a link. */
function unfoldTo(link: HTMLElement): void {
  const target = document.getElementById(link.getAttribute('href')?.slice(1) ?? '');
  for (const fold of all<HTMLDetailsElement>('details')) if (fold.contains(target)) fold.open = true;
}

export function enableViewed(): void {
  onRender(paintViewed);
  on('change', '[data-viewed]', noteViewed);
  on('click', '#verdict a[href], .file-list a', unfoldTo);
}
