import { plural } from './words.ts';

/** Of a change. `uncounted` files are binary or very large, so their lines are in neither total. */
export interface Size {
  files: number;
  added: number;
  removed: number;
  uncounted?: number;
}

export function describeSize({ files, added, removed, uncounted }: Size): string {
  const unknown = uncounted ? ` (lines unknown in ${uncounted})` : '';
  return `${plural(files, 'file')}, +${added} −${removed}${unknown}`;
}
