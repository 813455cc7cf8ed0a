import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { renderUnicodeCompact } from 'uqr';
import { agentPath, pagePath } from '../../../../schema/addresses.ts';
import { slugOf } from '../../../../schema/names.ts';
import { isLoopback } from '../../../adapters/state/machine.ts';
import { findOwner } from '../../../adapters/state/owner.ts';
import { ownKey } from '../../../adapters/state/secrets.ts';
import type { Croft } from '../../../croft.ts';
import { findSubject, placeAddress } from '../../../features/peers/index.ts';
import { namedAgent, projectNamedBy } from '../agents/follow.ts';
import { ensureUp } from '../background.ts';
import { openRepository, openToWrite, requirePerson, type RootOptions } from '../command.ts';
import { loginPath } from '../login-link.ts';
import { paint, print, remark } from '../output.ts';

interface OpenOptions extends RootOptions {
  qr?: boolean;
  print?: boolean;
}

async function pageOf(croft: Croft, address: string | undefined): Promise<string> {
  if (address === undefined) return '/';
  const named = projectNamedBy(croft, address);
  if (named) return pagePath(slugOf(named.key));
  const elsewhere = (await placeAddress(croft, address)) && findSubject(croft, address.toLowerCase());
  const { project, name } = elsewhere ?? (await namedAgent(croft, address));
  return agentPath(slugOf(project.key), name);
}

/** False where this machine has nothing to open it with. */
async function startBrowser({ env }: Croft, link: string): Promise<boolean> {
  const opener = env.BROWSER || (process.platform === 'darwin' ? 'open' : 'xdg-open');
  const child = spawn(opener, [link], { env, detached: true, stdio: 'ignore' });
  child.unref();
  // Some openers return at once, and some stay for as long as the browser does.
  const exited = once(child, 'exit').then(
    ([code]) => code === 0,
    () => false,
  );
  return Promise.race([exited, sleep(2000, true)]);
}

/** Two rows to a line, to fit a terminal of 24. White on black whatever its theme, as a camera expects light around dark. */
function drawCode(link: string): string {
  const lines = renderUnicodeCompact(link, { border: 2 }).split('\n');
  return lines.map((line) => paint('whiteBright', paint('bgBlack', line))).join('\n');
}

export async function openCommand(address: string | undefined, options: OpenOptions): Promise<void> {
  const croft = await openToWrite(options);
  requirePerson(croft, 'log a browser in');
  const next = await pageOf(croft, address);
  const url = await ensureUp(croft);
  const base = options.qr ? (findOwner(croft.stateDir, croft.root)?.publicUrl ?? url) : url;
  const makeLink = async (isOwnUserOnly: boolean): Promise<string> =>
    base + (await loginPath(croft.stateDir, { minutes: 5, isOwnUserOnly, next }));
  // The browser gets its link as an argument, which every user of the machine can see.
  if (!options.qr && !options.print && (await startBrowser(croft, await makeLink(true))))
    return print(`Asked your browser to open ${url}${next}`);

  const link = await makeLink(false);
  if (options.qr) print(drawCode(link));
  print(link);
  remark('This link logs one browser in, within five minutes.');
  if (options.qr && isLoopback(new URL(base).hostname))
    remark('A phone reaches that address only through an SSH tunnel. For another, start Croft with CROFT_URL set.');
}

export async function tokenCommand(options: RootOptions): Promise<void> {
  const croft = await openRepository(options);
  requirePerson(croft, 'have the token');
  print(croft.env.CROFT_TOKEN?.trim() || ownKey(croft.stateDir));
}
