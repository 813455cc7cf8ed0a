/** Asks for each answer in v2/json/tasks.yaml. It changes none of the release's tasks. */
import type { Sandbox } from '../../support/sandbox.ts';
import { connectMcp } from './doors.ts';
import { parseOrText, type Tour } from './tour.ts';

const TASKS = '/api/projects/app/tasks';

async function addByTool(box: Sandbox, { note }: Tour) {
  const client = await connectMcp(box, '--agent', 'app-sky');
  try {
    const input = { text: 'Tidy up', name: 'tidy', after: ['idea'], project: 'app' };
    const { content } = await client.callTool({ name: 'add_task', arguments: input });
    note('add_task', parseOrText((content as { text: string }[])[0]!.text));
  } finally {
    await client.close();
  }
}

/** Writes the tasks app/sweep-up, app/tidy and app/typo, none of which is queued. */
export async function tourCommands(box: Sandbox, tour: Tour) {
  await tour.cli('croft status', 'status');
  await tour.cli('croft task', 'task', 'app', 'Sweep up', '--todo', '--after', 'idea', '--host', 'any');
  await addByTool(box, tour);
  box.write('app/tasks/typo.md', '---\nstatus: qeued\n---\nText\n');
}

export async function tourRoutes(request: ReturnType<Tour['http']>) {
  await request('GET /api/tasks', '/api/tasks');
  await request('GET W/tasks', TASKS);
  await request('GET W/tasks', '/api/root/tasks');
  await request('GET W/tasks/:name', `${TASKS}/review`);
  for (const name of ['review', 'failed-check', 'landed'])
    await request('GET W/tasks/:name with work', `${TASKS}/${name}`);
  await request('GET W/tasks/:name with a problem', `${TASKS}/typo`);
  await request('GET W/tasks/:name/diff', `${TASKS}/review/diff?path=review.txt`);
  await request('GET W/tasks/:name/diff', `${TASKS}/conflicted/diff?path=shared.txt`);
  for (const page of ['/tasks/', '/p/app/tasks/', '/p/app/tasks/review/']) await request('GET a page of tasks', page);
  await request('POST W/tasks', TASKS, {
    text: 'Later',
    name: 'later',
    after: ['idea'],
    host: 'server',
    status: 'todo',
  });
  await request('PUT W/tasks/:name', `${TASKS}/later`, { status: 'dropped' });
  await request('PUT of an approval for another head', `${TASKS}/review`, { status: 'approved', head: '0000000' });
}
