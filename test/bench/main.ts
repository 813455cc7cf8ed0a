/** `npm run bench [night] [sizes] [machines] [sandbox] [queue]`: measures workspaces of 10, 1,000 and 10,000 projects, and a fleet. Prints Markdown. */
import { cpus, totalmem } from 'node:os';
import { launchChromium } from '../support/chromium.ts';
import { measureMachines } from './machines.ts';
import { cpuPercent, download, medians, quiet, residentMb } from './measure.ts';
import { measureNight } from './night.ts';
import { measureQueue } from './queue.ts';
import { measureSandbox } from './sandbox.ts';
import { saveToRequest } from './tasks.ts';
import * as workloads from './workloads.ts';
import { addFinishedTasks, generateWorkspace, slugOf } from './workspace.ts';

const asked =
  process.argv.length > 2 ? process.argv.slice(2) : ['night', '10', '1000', '10000', 'machines', 'sandbox', 'queue'];
const sizes = asked.filter((word) => /^\d+$/.test(word)).map(Number);
const AGENTS_AT = 1000;

const rows = new Map<string, string[]>();
const ms = (value: number) => `${Number(value.toPrecision(value < 10 ? 2 : 3)).toLocaleString('en')} ms`;
const beside = ([croft, floor]: number[]) => `${ms(croft)} / ${ms(floor)} = ${(croft / floor).toFixed(1)}x`;

/** Over a time that is long enough to hold one periodic rescan. */
async function idlePercent(pid: number) {
  await quiet(pid);
  return cpuPercent(pid, 150);
}

async function measure(projects: number, column: number) {
  const note = (figure: string, value: string) => {
    rows.set(figure, Object.assign(rows.get(figure) ?? sizes.map(() => ''), { [column]: value }));
    console.error(`${projects}: ${figure}: ${value}`);
  };
  const box = await generateWorkspace(projects);
  try {
    const { cold, restart, floor, firstList } = await workloads.startUp(box);
    note('`croft up` to healthy, cold', beside([cold, floor]));
    note('The same, on a restart', beside([restart, floor]));
    const running = await box.up();
    const { url, pid } = running;
    await quiet(pid);
    note('The first list after a start', beside([firstList, ...(await medians(21, () => workloads.list(url)))]));
    note('`GET /api/projects`', beside(await workloads.request(box, `${url}/api/projects`, 101)));
    note('A project page', beside(await workloads.request(box, `${url}/p/${slugOf(3)}/`, 2001)));
    note('Saved edit to regenerated page', ms((await workloads.editToPage(box))[0]));
    await quiet(pid);
    note('`croft status`', beside(await workloads.status(box)));
    const browser = await launchChromium();
    note('Home page usable', ms((await workloads.homePage(browser, running))[0]));
    await browser.close();
    for (let n = 0; n < Math.min(projects, 1000); n++) await download(`${url}/p/${slugOf(n)}/`);
    note('Memory after that load', `${Math.round(residentMb(pid))} MB`);
    note('Wake to ready', beside(await workloads.wakeToReady(box, running)));
    note("Saved task to its agent's first request", beside(await saveToRequest(box)));
    if (projects !== AGENTS_AT) return;

    note('Search of 220 MB of chats', beside(await workloads.searchChats(box, running)));
    const chat = await workloads.newestChatPage(box, running);
    note('Newest page of a 500 MB chat', `${beside(chat)}, ${Math.round(chat[2])} MB more memory`);
    for (let n = 7; n < 14; n++) await workloads.wake(running, slugOf(n));
    note("A person's answer to the agent going on", ms((await workloads.answerToRequest(box, running, slugOf(7)))[0]));
    const idle = await idlePercent(pid);
    note('Idle with 14 agents', `${idle.toFixed(2)}% of a core`);
    note("The reconciler's memory then", `${Math.round(residentMb(pid))} MB`);
    const [forAgent, own] = await workloads.memoryOfAgent(running, slugOf(8));
    note("Private memory for each agent, Croft's / its own", `${forAgent.toFixed(1)} / ${Math.round(own)} MB`);

    await running.stop();
    const without = await workloads.startUp(box);
    await addFinishedTasks(box);
    note('Start with 10,000 finished tasks / none', beside([(await workloads.startUp(box)).restart, without.restart]));
    const busier = await idlePercent((await box.up()).pid);
    note(
      'Idle with those tasks / none',
      `${busier.toFixed(2)}% / ${idle.toFixed(2)}% = ${(busier / idle).toFixed(1)}x`,
    );
  } finally {
    await box.close();
  }
}

if (asked.includes('night')) console.log(`A night of 30 tasks, Croft / a script: ${beside(await measureNight())}`);
for (const [column, projects] of sizes.entries()) await measure(projects, column);
const heading = ['Croft / floor', ...sizes.map((size) => `${size.toLocaleString('en')} projects`)];
if (sizes.length > 0)
  for (const cells of [
    heading,
    heading.map(() => '---'),
    ...[...rows].map(([figure, values]) => [figure, ...values]),
  ]) {
    console.log(`| ${cells.join(' | ')} |`);
  }
if (asked.includes('machines')) await measureMachines((figure, value) => console.log(`- ${figure}: ${value}`), beside);
if (asked.includes('queue')) await measureQueue((figure, value) => console.log(`- ${figure}: ${value}`));
if (asked.includes('sandbox')) {
  const { start, check } = await measureSandbox();
  console.log(`A confined command that does nothing: ${ms(start[0])}, and unconfined ${ms(start[1])}`);
  console.log(`A check, confined / unconfined: ${beside(check)}`);
}
console.log(
  `\n${cpus().length} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`,
);
