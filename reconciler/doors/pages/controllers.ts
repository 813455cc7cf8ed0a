/** Keeps the generated pages current. A request never waits for it: the server generates a stale page itself. */
import { join } from 'node:path';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { slugOf } from '../../../schema/names.ts';
import { listNames } from '../../adapters/state/disk.ts';
import { type Controllers, projectController, rootController, type Step } from '../../loop/controller.ts';
import type { Services } from '../services.ts';
import { pagesChangedAt, projectPages, sharedPages } from './generated.ts';
import type { GeneratedPage } from './store.ts';

/** The shared pages cost time for every project, so they gather this long a run of changes. */
const SHARED_DELAY_MS = 1000;
/** Catching up rests this long between projects while someone is loading pages. */
const GIVE_WAY_MS = 100;
const PROJECTS_FOLDER = 'p';

export function pageControllers(services: Services): Controllers {
  const { croft, pages: store } = services;
  const stale = (pages: GeneratedPage[]): GeneratedPage[] => pages.filter((page) => !store.isCurrent(page));
  // Until the reconciler has caught up with its first look, a project's own pass follows only fresh edits.
  let caughtUp = false;
  const startedAt = croft.now();
  const firstDueAt = startedAt + croft.timings.firstPagesMs;
  let sharedDueAt = firstDueAt;
  croft.events.on('project', () => {
    if (sharedDueAt <= croft.now()) sharedDueAt = croft.now() + SHARED_DELAY_MS;
  });

  const generate = (what: string, pages: GeneratedPage[]): Step[] => {
    const run = async (): Promise<void> => {
      for (const page of pages) await store.generate(page);
    };
    return pages.length === 0 ? [] : [{ kind: 'generate', description: `Generate ${what}`, quiet: true, run }];
  };
  const catchUp: Step = {
    kind: 'catch-up',
    description: 'Generate the pages that are missing or out of date',
    quiet: true,
    lane: 'pages',
    run: async () => {
      let served = store.served;
      for (const { key } of croft.tree.all()) {
        await setImmediate();
        const inDemand = store.served !== served;
        served = store.served;
        if (inDemand) await setTimeout(GIVE_WAY_MS);
        const project = croft.tree.get(key);
        if (croft.stopping.aborted) return;
        // A page that fails is tried again in its project's pass, which shows the fault on that project.
        for (const page of project ? stale(projectPages(services, project)) : [])
          await store.generate(page).catch(() => {});
      }
      caughtUp = true;
    },
  };
  const remove = (key: string): Step => ({
    kind: 'remove-pages',
    subject: key,
    description: `Remove the pages of ${key}, which is gone`,
    quiet: true,
    run: () => store.remove(`${PROJECTS_FOLDER}/${key}`),
  });

  const project = projectController({
    name: 'pages',
    observe: (_, each, { isLast }) => {
      const isDue = isLast || caughtUp || (croft.now() >= firstDueAt && pagesChangedAt(croft, each) >= startedAt);
      return isDue ? stale(projectPages(services, each)) : [];
    },
    plan: ({ key }, pages) => ({ steps: generate(`the pages of ${slugOf(key)}`, pages) }),
  });
  const root = rootController({
    name: 'pages',
    observe: (_, { isLast }) => {
      if (!isLast && croft.now() < sharedDueAt) return { dueAt: sharedDueAt };
      const gone = listNames(join(store.dir, PROJECTS_FOLDER)).filter((key) => !croft.tree.get(key));
      return { pages: stale(sharedPages(services)), gone, behind: !isLast && !caughtUp };
    },
    plan: ({ dueAt, pages = [], gone = [], behind }) => ({
      steps: [...generate('the lists of projects', pages), ...gone.map(remove), ...(behind ? [catchUp] : [])],
      recheckAt: dueAt,
    }),
  });
  return { project: [project], root: [root] };
}
