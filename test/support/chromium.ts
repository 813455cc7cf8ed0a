import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
/** Debian's opens a profile much sooner, since it builds no window around the page. It has no notifications. */
const SHELL = 'chromium-headless-shell';
const MAC_CHROME = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';

export function findBrowser({ isWhole = false } = {}) {
  const dirs = (process.env.PATH ?? '').split(delimiter);
  const onPath = (isWhole ? NAMES : [SHELL, ...NAMES]).flatMap((name) => dirs.map((dir) => join(dir, name)));
  const executablePath = [...onPath, MAC_CHROME].find((file) => existsSync(file));
  if (!executablePath) throw new Error('The browser tests need Chromium or Chrome on PATH.');
  return executablePath;
}

export const launchChromium = (options?: { isWhole?: boolean }) =>
  chromium.launch({ executablePath: findBrowser(options) });
