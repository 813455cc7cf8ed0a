/** Asks about all of a project's pull requests together. A task reads its own in full only when that has changed. */
import type { Project } from '../../../../schema/project.ts';
import { hubOf } from '../../../adapters/github/forge.ts';
import { stampPulls } from '../../../adapters/github/watch.ts';
import type { Croft } from '../../../croft.ts';
import type { Plan } from '../../../loop/controller.ts';
import type { Backlog } from '../observed.ts';
import { openPullOf, watchFile } from '../record.ts';
import { noteFailure, planPoll } from './poll.ts';

async function watchPulls(croft: Croft, project: Project, urls: string[]): Promise<void> {
  const file = watchFile(croft, project.key);
  const last = file.read();
  try {
    const stamps: Record<string, string> = {};
    for (const host of new Set(urls.map((url) => new URL(url).host))) {
      const there = urls.filter((url) => new URL(url).host === host);
      Object.assign(stamps, await stampPulls(hubOf(there[0] ?? '', croft, croft.stopping), there));
    }
    await file.write({ at: croft.now(), stamps });
  } catch (error) {
    await file.write({ stamps: last?.stamps ?? {}, ...noteFailure(croft, project, last, error) });
  }
}

export function planWatch({ project, tasks, watch }: Backlog, now: number, everyMs: number): Plan {
  // The key `pr` of a file that was taken up may hold anything.
  const urls = tasks.flatMap(({ record }) => (record && openPullOf(record)) ?? []).filter((url) => URL.canParse(url));
  if (urls.length === 0) return { steps: [] };
  return planPoll(project.key, 'pull requests', watch, now, everyMs, (croft) => watchPulls(croft, project, urls));
}
