import { enableButtons } from './buttons.ts';
import { enableList } from './list.ts';
import { enableRemarks } from './remarks.ts';
import { enableViewed } from './viewed.ts';

export function enableTasks(): void {
  enableList();
  if (!document.querySelector('[data-task]')) return;
  enableButtons();
  enableRemarks();
  enableViewed();
}
