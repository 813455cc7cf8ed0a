import { enableActions } from './actions.ts';
import { showBackup } from './backup.ts';
import { followChat } from './chat.ts';
import { enableComposer } from './composer.ts';
import { enableCreate } from './create.ts';
import { all } from './dom.ts';
import { enableFilters } from './filter.ts';
import { enableKeys } from './keys.ts';
import { landOnWords } from './landing.ts';
import { enableNotifications } from './notifications.ts';
import { followChanges } from './refresh.ts';
import { enableRequests } from './requests.ts';
import { enableSearch } from './search.ts';
import { enableSelector } from './selector.ts';
import { showSessions } from './sessions.ts';
import { connect } from './socket.ts';
import { enableTasks } from './tasks/index.ts';
import { enableTheme } from './theme.ts';
import { showTimes } from './times.ts';

document.documentElement.classList.add('scripted');
enableTheme();

document.addEventListener('DOMContentLoaded', () => {
  if (document.body.dataset.edition === 'served') {
    followChanges();
    showSessions();
    showBackup();
    enableSelector();
    enableCreate();
    enableActions();
    enableTasks();
    enableComposer();
    enableRequests();
    enableNotifications();
    connect();
  }
  enableKeys();
  enableFilters();
  enableSearch();
  showTimes();
  followChat();
  landOnWords();
  // On a phone the tabs are one row, which scrolls.
  for (const tab of all('.tabs [aria-current]')) tab.parentElement?.scrollTo(tab.offsetLeft - innerWidth / 3, 0);
});
