/** Each workload measures Croft beside its floor, in turns. */
import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import type { Browser } from 'playwright-core';
import { tokenOf } from '../support/login.ts';
import type { Machine } from '../support/machine.ts';
import { emptyNode, parseAll, serveBytes } from './floors.ts';
import { descendantsOf, download, median, medians, poll, privateMb, quiet, residentMb, timed } from './measure.ts';
import { appendTranscript, projectYaml, slugOf } from './workspace.ts';

export type Running = Awaited<ReturnType<Machine['up']>>;

export const list = (url: string) => timed(async () => JSON.parse(String(await download(`${url}/api/projects`))));

/** Cold, a restart with nothing changed, the floor, and the first list after the cold start. */
export async function startUp(box: Machine) {
  const lists: number[] = [];
  const croft = (isCold: boolean) => async () => {
    if (isCold) rmSync(box.path('.git/croft/parsed.json'), { force: true });
    let running!: Running;
    const ms = await timed(async () => {
      running = await box.up();
      await download(`${running.url}/api/health`);
    });
    if (isCold) lists.push(await list(running.url));
    await running.stop();
    return ms;
  };
  const [cold, restart, floor] = await medians(7, croft(true), croft(false), () => timed(() => parseAll(box)));
  return { cold, restart, floor, firstList: median(lists) };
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
export function homePage(browser: Browser, { url }: Pick<Running, 'url'>) {
  return medians(7, async () => {
    const page = await browser.newPage();
    await page.request.post(`${url}/login`, { form: { token: tokenOf(url) }, maxRedirects: 0 });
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
  const small = open(1);
  const large = open(500);
  await medians(21, small);
  const before = residentMb(pid);
  return [...(await medians(21, large, small)), residentMb(pid) - before];
}

/** 220 chats of 1 MB, in 22 projects. */
export async function searchChats(box: Machine, { url, pid }: Running) {
  const folders = Array.from({ length: 22 }, (_, n) => box.path(`${slugOf(100 + n)}/.chats`));
  const files = folders.flatMap((folder) => Array.from({ length: 5 }, () => `${folder}/${randomUUID()}.jsonl`));
  for (const folder of folders) mkdirSync(folder, { recursive: true });
  for (const file of files) appendTranscript(file, 2);
  await quiet(pid);
  const options = { env: box.env, extendEnv: false, reject: false };
  const result = await medians(
    7,
    async () => {
      // So that Croft remembers nothing of them.
      for (const file of files) utimesSync(file, new Date(), new Date());
      await quiet(pid);
      return timed(() => download(`${url}/search/?q=zeppelin`));
    },
    () => timed(() => execa('grep', ['-rli', '--exclude-dir=.git', 'zeppelin', box.root], options)),
  );
  for (const folder of folders) rmSync(folder, { recursive: true });
  return result;
}

/** From a person's Allow to the request that brings the model the tool's result. */
export async function answerToRequest(box: Machine, { api }: Running, project: string) {
  return medians(7, async (run) => {
    const input = JSON.stringify({ file_path: join(box.home, `allowed-${run}.txt`), content: 'Yes' });
    const { body: sent } = await api('POST', '/api/messages/send', { to: project, message: `@@tool Write ${input}` });
    const open = async () => (await api('GET', '/api/requests')).body.requests[0];
    await poll(open, 50);
    await sleep(1000);
    const { id } = await open();
    const before = box.claude.requests.length;
    const ms = await timed(async () => {
      await api('POST', `/api/requests/${id}`, { decision: 'allow' });
      await poll(() => box.claude.requests.slice(before).some(({ toolResult }) => toolResult));
    });
    await poll(async () => (await api('GET', `/api/messages/${sent.id}`)).body.done, 50);
    return ms;
  });
}

/** Of the processes that run beside an agent for Croft, and of Claude Code itself. */
export async function memoryOfAgent({ api }: Running, project: string) {
  const [{ pid }] = (await api('GET', `/api/sessions?project=${project}`)).body;
  return [descendantsOf(pid).reduce((sum, child) => sum + privateMb(child), 0), privateMb(pid)];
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
    await sleep(2000);
    return sample(run);
  };
  return medians(
    7,
    rested((run) => timed(() => wake(running, slugOf(run)))),
    rested(bare),
  );
}
