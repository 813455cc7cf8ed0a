import { until } from '../support/sandbox.ts';
import { appendRecords, turn } from '../support/transcript.ts';
import { connectWs, sharedSandbox } from './support/doors.ts';
import { holdToPins, type Tour } from './support/tour.ts';

type Request = ReturnType<Tour['http']>;

const BEES = `agents: [sky]
triggers:
  curate-overview: { enabled: false, trigger: { type: event, on: afterTurn } }
  good: { trigger: { type: schedule, cron: '@daily' }, run: { prompt: Look. } }
  bad: { trigger: { type: schedule, cron: '@daily' }, run: { prompt: '@@status 400' } }
`;

const box = await sharedSandbox({ claude: true });

async function sessions({ cli }: Tour, request: Request) {
  const reaches = (slug: string, status: string) =>
    until(async () => (await request('GET /api/sessions', `/api/sessions?project=${slug}`))[0].status === status);
  const send = (message: string) =>
    request('POST /api/messages/send', '/api/messages/send', { to: 'bees/sky', message, sender: 'Ada' });
  const read = ({ id }: { id: string }) => request('GET /api/messages/:id', `/api/messages/${id}`);

  await request('POST /api/sessions', '/api/sessions', { voice: 'sky', project: 'untrusted', new: true });
  await cli('croft wake', 'wake', 'bees/sky', '--new');
  await cli(
    'croft send --wait',
    'send',
    'bees/sky',
    'Hello',
    '--wait',
    '--timeout',
    '60',
    '--file',
    box.path('croft.yaml'),
  );

  await cli('croft send', 'send', 'bees/sky', '@@hold');
  await until(() => box.claude.requests.some(({ kind, prompt }) => kind === 'text' && prompt.includes('@@hold')));
  await reaches('bees', 'active');
  const refused = await send('@@status 400');
  await read(refused);
  box.claude.mock.release();
  await until(async () => (await read(refused)).done);
  await reaches('bees', 'failed');
  await send('Hello again');
  await reaches('bees', 'idle');
  await reaches('untrusted', 'waiting');

  await request('GET /api/sessions', '/api/sessions?all=1');
  await request('GET /api/status', '/api/status');
  await cli('croft status', 'status');
  await request('DELETE /api/sessions/:id', '/api/sessions/untrusted-sky');
  await cli('croft suspend', 'suspend', 'bees/sky');
}

async function runs({ cli }: Tour) {
  await Promise.all([cli('croft run', 'run', 'bees', 'good'), cli('croft run that fails', 'run', 'bees', 'bad')]);
}

async function sweeps({ cli }: Tour) {
  box.write('bees/OVERVIEW.md', 'Not committed.\n');
  appendRecords(box.path('bees/.chats/news.jsonl'), ...turn('The bees swarmed'));
  box.claude.mock.options.structured = async () => {
    box.write('bees/CLAUDE.md', 'Edited during the sweep.\n');
    await box.git('checkout', '--detach');
    return { overview: 'Swarmed.', changelog: ['Swarmed.'], claudeNotes: 'They swarm.' };
  };
  await cli('croft sweep', 'sweep', 'bees');
  await box.git('checkout', '-');
  await cli('croft sweep', 'sweep', 'bees');
}

holdToPins('agents', box, async (tour) => {
  box.write('bees/project.yaml', BEES);
  box.write('untrusted/project.yaml', 'agents: [sky]\n');
  await box.claude.trust(box.path('bees'));
  const server = await box.up();
  const request = tour.http(server.url, await box.croft('token'));
  const ws = await connectWs(server.url);

  ws.send({ type: 'switch_project', project: 'bees' });
  await ws.receives('project_switched', 'bees');
  ws.send({ type: 'switch_project', project: 'nowhere' });
  await ws.receives('error');
  box.write('barn/project.yaml', `repo: file://${await box.repo('code')}\n`);
  await ws.receives('project_changed', 'barn');
  await ws.receives('clone_progress', 'barn');

  await Promise.all([sessions(tour, request), runs(tour)]);
  ws.close();
  for (const message of ws.messages) tour.note(`/ws ${message.type}`, message);
  // Or Croft itself might finish the sweep that is put off.
  await server.stop();
  await sweeps(tour);
});
