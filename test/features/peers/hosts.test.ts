import { expect, it } from 'vitest';
import { Sessions } from '../../../reconciler/features/agents/sessions.ts';
import { initWorkspace } from '../../../reconciler/features/projects/init.ts';
import { listTasks } from '../../../reconciler/features/tasks/index.ts';
import { startsByItself } from '../../../schema/project.ts';
import { sandbox } from '../../support/sandbox.ts';

const SERVER = 'machines: { server: me@server.example }';
const BOTH = 'machines: { server: me@server.example, laptop: me@laptop.example }';

it.each([
  ['the server is listed', 'laptop', SERVER, '', ['laptop', 'server'], 'laptop'],
  ['both are listed', 'laptop', BOTH, '', ['laptop', 'server'], 'laptop'],
  ['none is listed', 'laptop', '', '', ['laptop'], 'laptop'],
  ['the default host is the server', 'server', SERVER, '', ['server'], 'server'],
  ['the project names its host', 'laptop', SERVER, 'host: laptop', ['laptop'], 'laptop'],
])('places tasks, and what must run once, where %s', async (_, first, listed, own, takers, starter) => {
  const box = await sandbox({ init: false });
  await initWorkspace(box.root, { ...box.env, CROFT_MACHINE: first });
  box.write('croft.yaml', `${box.read('croft.yaml')}${listed}\n`);
  box.write('api/project.yaml', `name: Api\n${own}\n`);
  box.write('api/tasks/login.md', '---\nstatus: queued\n---\nFix the login loop.\n');

  for (const machine of ['laptop', 'server', 'stranger']) {
    box.env.CROFT_MACHINE = machine;
    const croft = box.open();
    const [task] = await listTasks(croft, new Sessions(croft), 'api');
    expect({
      machine,
      waitsForHost: task.reason === `it runs on ${first}`,
      host: task.host,
      startsByItself: startsByItself(croft.tree.require('api'), machine),
    }).toEqual({
      machine,
      waitsForHost: !takers.includes(machine),
      host: takers.length === 1 ? takers[0] : null,
      startsByItself: machine === starter,
    });
  }
});
