/** Clocks and probes. They read /proc, so the benchmark runs on Linux only. */
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { Agent, get, type IncomingMessage } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { bearer } from '../support/login.ts';

const TICKS_PER_SECOND = 100;
const agent = new Agent({ keepAlive: true });

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

export async function timed(work: () => unknown) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The median of each sampler. They take turns, so that a busy moment costs all of them alike. */
export async function medians(runs: number, ...samplers: ((run: number) => Promise<number>)[]) {
  const samples = samplers.map((): number[] => []);
  for (let run = 0; run < runs; run++) {
    for (const [at, sample] of samplers.entries()) samples[at].push(await sample(run));
  }
  return samples.map(median);
}

export async function poll(check: () => unknown, everyMs = 1) {
  const deadline = Date.now() + 300_000;
  while (!(await check())) {
    if (Date.now() > deadline) throw new Error(`never came true: ${String(check)}`);
    await sleep(everyMs);
  }
}

export async function download(url: string) {
  const [response] = (await once(get(url, { agent, headers: bearer(url) }), 'response')) as [IncomingMessage];
  if (response.statusCode !== 200) throw new Error(`${url} answered ${response.statusCode}`);
  return buffer(response);
}

export function residentMb(pid: number) {
  return Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1]) / 1024;
}

/** What would be freed if the process ended. */
export function privateMb(pid: number) {
  return Number(/Private_Dirty:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))![1]) / 1024;
}

export function descendantsOf(pid: number): number[] {
  return readdirSync(`/proc/${pid}/task`)
    .flatMap((thread) => readFileSync(`/proc/${pid}/task/${thread}/children`, 'utf8').match(/\d+/g) ?? [])
    .flatMap((child) => [Number(child), ...descendantsOf(Number(child))]);
}

/** Of the process and of the children that it has waited for, such as git and tmux. */
function cpuSeconds(pid: number) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0) / TICKS_PER_SECOND;
}

export async function cpuPercent(pid: number, seconds: number) {
  const before = cpuSeconds(pid);
  await sleep(seconds * 1000);
  return ((cpuSeconds(pid) - before) / seconds) * 100;
}

/** Waits until start-up work, such as generating pages, is over. */
export async function quiet(pid: number) {
  await poll(async () => (await cpuPercent(pid, 2.5)) < 5);
}
