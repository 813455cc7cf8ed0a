/** `npm run bench -- machines`: several machines on this one, each with a real sshd. */
import { join } from 'node:path';
import { fetchClaims, swapClaim } from '../../reconciler/features/claims/index.ts';
import { listMachines } from '../../reconciler/features/peers/index.ts';
import { launchChromium } from '../support/chromium.ts';
import { bearer } from '../support/login.ts';
import { scratchMachine } from '../support/machine.ts';
import { openMachines } from '../support/machines.ts';
import { medians, poll, timed } from './measure.ts';
import { homePage } from './workloads.ts';

const TASKS_EACH = 10;
const TURN_MS = 20_000;
const RACE_MS = 20_000;

type Fleet = Awaited<ReturnType<typeof openMachines>>;

/** From the push of the tasks until the first machine has them all in review. The last machine is killed on the way. */
async function drain({ all, laptop, remote }: Fleet) {
  const tasks = Array.from({ length: TASKS_EACH * all.length }, (_, n) => `task-${n}`);
  const startsOf = (task: string) => all.reduce((sum, box) => sum + box.starts(task), 0);
  await laptop.gitIn(remote, 'config', 'core.logAllRefUpdates', 'always');
  const running = await Promise.all(all.map((box) => box.up()));
  for (const task of tasks) laptop.queue(task, `@@slow ${TURN_MS}`);
  const ms = await timed(async () => {
    await laptop.publish();
    if (all.length > 1) {
      await poll(() => tasks.filter(startsOf).length > tasks.length / 3, 200);
      await running.at(-1)!.stop('SIGKILL');
      await all.at(-1)!.up();
    }
    await poll(() => tasks.every((task) => laptop.source(task).includes('status: review')), 200);
  });
  const twice = tasks.filter((task) => startsOf(task) !== 1);
  if (twice.length > 0) throw new Error(`Not run exactly once: ${twice.join(', ')}`);
  const pushes = Number(await laptop.gitIn(remote, 'rev-list', '--walk-reflogs', '--count', 'main'));
  return { perMinute: (tasks.length / ms) * 60_000, pushesEach: pushes / tasks.length, url: running[0].url };
}

/** `croft status` and the home page: with all machines up, and with one that has gone silent. */
async function whileAway({ laptop, server, sshds }: Fleet, url: string) {
  const browser = await launchChromium();
  const sample = async () => [
    ...(await medians(15, () => timed(() => laptop.croft('status')))),
    ...(await homePage(browser, { url })),
  ];
  const before = await sample();
  sshds[server.name].setLink('silent');
  await poll(() => listMachines(laptop.open())[0].state === 'unreachable', 200);
  const after = await sample();
  if (!(await laptop.croft('status')).includes('cannot be reached')) throw new Error('croft status does not say so');
  const page = await browser.newPage({ extraHTTPHeaders: bearer(url) });
  await page.goto(url);
  await page.getByText('cannot be reached').first().waitFor();
  await browser.close();
  return { status: [after[0], before[0]], home: [after[1], before[1]] };
}

/** Claims won in a second by machines that do nothing else, where each fetch and push waits `delay` seconds to connect. */
async function race(count: number, delay: number) {
  const boxes = await Promise.all(Array.from({ length: count }, () => scratchMachine()));
  const remote = join(boxes[0].dir, 'remote.git');
  await boxes[0].git('clone', '--bare', '.', remote);
  for (const box of boxes) {
    await box.git('remote', 'add', '--fetch', 'origin', remote);
    for (const side of ['upload', 'receive'])
      await box.git('config', `remote.origin.${side}pack`, `sleep ${delay}; git ${side}-pack`);
  }
  let won = 0;
  const end = performance.now() + RACE_MS;
  await Promise.all(
    boxes.map(async (box, at) => {
      const croft = box.open();
      const terms = { machine: `m${at}`, chat: '', round: 0, text: '' };
      for (let n = 0; performance.now() < end; n++) {
        await fetchClaims(croft, 'app');
        const isWon = await swapClaim(croft, 'app', `task-${at}-${n}`, undefined, terms).catch(() => false);
        if (isWon && performance.now() < end) won++;
      }
    }),
  );
  await Promise.all(boxes.map((box) => box.close()));
  return (won / RACE_MS) * 1000;
}

export async function measureMachines(
  note: (figure: string, value: string) => void,
  beside: (pair: number[]) => string,
) {
  const yaml = 'tasks: { maxParallel: 2 }';
  const one = await openMachines({ names: ['laptop'], listed: ['laptop'], yaml });
  const alone = await drain(one).finally(one.close);
  const four = await openMachines({ names: ['laptop', 'server', 'third', 'fourth'], yaml });
  try {
    const { perMinute, pushesEach, url } = await drain(four);
    const ratio = (perMinute / alone.perMinute).toFixed(1);
    note('Tasks a minute, four machines / one', `${perMinute.toFixed(1)} / ${alone.perMinute.toFixed(1)} = ${ratio}x`);
    note("Pushes to the workspace's branch for each task", pushesEach.toFixed(1));
    const { status, home } = await whileAway(four, url);
    note('`croft status`, one unreachable / all up', beside(status));
    note('The home page, one unreachable / all up', beside(home));
  } finally {
    await four.close();
  }
  for (const delay of [0, 0.5]) {
    const rates: string[] = [];
    for (const count of [1, 4, 16]) rates.push((await race(count, delay)).toFixed(1));
    note(`Claims a second by 1, 4 and 16 machines, ${delay} s to connect`, rates.join(', '));
  }
}
