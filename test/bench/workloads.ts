/** Each workload measures Croft beside its floor, in turns. */
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import type { Browser } from 'playwright-core';
import type { Machine } from '../support/machine.ts';
import { emptyNode, parseAll, serveBytes } from './floors.ts';
import { download, medians, poll, residentMb, timed } from './measure.ts';
import { appendTranscript, projectYaml, slugOf } from './workspace.ts';

export type Running = Awaited<ReturnType<Machine['up']>>;

export function startUp(box: Machine) {
  const croft = async () => {
    let running!: Running;
    const ms = await timed(async () => {
      running = await box.up();
      await download(`${running.url}/api/health`);
    });
    await running.stop();
    return ms;
  };
  return medians(5, croft, () => timed(() => parseAll(box)));
}

export async function request(box: Machine, url: string, runs: number) {
  const floor = await serveBytes(box, await download(url));
  const result = await medians(
    runs,
    () => timed(() => download(url)),
    () => timed(() => download(floor.url)),
  );
  await floor.close();
  return result;
}

export function status(box: Machine) {
  return medians(
    9,
    () => timed(() => box.croft('status')),
    () => timed(() => emptyNode(box)),
  );
}

/** From the write of project.yaml to the new text in the generated file, with no request to hurry it. */
export function editToPage(box: Machine) {
  return medians(31, (run) => {
    const n = run % 10;
    const summary = `Edit number ${run}.`;
    return timed(() => {
      box.write(`${slugOf(n)}/project.yaml`, projectYaml(n, summary));
      return poll(() => box.read(`.git/croft/site/p/${slugOf(n)}/index.html`).includes(summary));
    });
  });
}

/** Until the page has loaded, hears from Croft and has painted, in a new browser profile each time. */
export function homePage(browser: Browser, { url }: Running) {
  return medians(7, async () => {
    const page = await browser.newPage();
    const ms = await timed(async () => {
      await page.goto(url);
      await page.waitForFunction(() => document.documentElement.dataset.link === 'up', undefined, { polling: 'raf' });
      await page.evaluate(() => new Promise((painted) => requestAnimationFrame(() => setTimeout(painted))));
    });
    await page.close();
    return ms;
  });
}

export async function newestChatPage(box: Machine, { url, pid }: Running) {
  mkdirSync(box.path(`${slugOf(1)}/.chats`), { recursive: true });
  const open = (megabytes: number) => {
    const id = `00000000-0000-4000-8000-${String(megabytes).padStart(12, '0')}`;
    appendTranscript(box.path(`${slugOf(1)}/.chats/${id}.jsonl`), megabytes);
    return () => timed(() => download(`${url}/p/${slugOf(1)}/chats/${id}/`));
  };
  const [small, large] = [open(1), open(500)];
  await medians(21, small);
  const before = residentMb(pid);
  return [...(await medians(21, large, small)), residentMb(pid) - before];
}

function isIdle(box: Machine, pid: unknown) {
  try {
    return (
      JSON.parse(readFileSync(join(box.claude.configDir, `sessions/${Number(pid)}.json`), 'utf8')).status === 'idle'
    );
  } catch {
    return false;
  }
}

export async function wake({ api }: Running, project: string) {
  await api('POST', '/api/sessions', { voice: 'sky', project });
  await poll(
    async () => ['ready', 'idle'].includes((await api('GET', `/api/sessions?project=${project}`)).body[0].status),
    10,
  );
}

/** Leaves seven agents running. */
export async function wakeToReady(box: Machine, running: Running) {
  const tmux = (...args: string[]) =>
    execa('tmux', ['-L', 'floor', '-f', '/dev/null', ...args], { env: box.env, extendEnv: false });
  await tmux('new-session', '-d', '-s', 'keep', 'cat');
  const bare = async (run: number) => {
    const ms = await timed(async () => {
      const claude = [box.env.CROFT_CLAUDE, '--permission-mode', 'acceptEdits'];
      const { stdout } = await tmux(
        'new-session',
        '-d',
        '-s',
        `bare${run}`,
        '-P',
        '-F',
        '#{pane_pid}',
        '-c',
        box.path(slugOf(9)),
        ...claude,
      );
      await poll(() => isIdle(box, stdout), 10);
    });
    await tmux('kill-session', '-t', `=bare${run}`);
    return ms;
  };
  // Claude Code goes on starting for a moment after it is ready, which must not be charged to the next sample.
  const rested = (sample: (run: number) => Promise<number>) => async (run: number) => {
    await new Promise((resolve) => setTimeout(resolve, 2000));
    return sample(run);
  };
  return medians(
    7,
    rested((run) => timed(() => wake(running, slugOf(run)))),
    rested(bare),
  );
}
