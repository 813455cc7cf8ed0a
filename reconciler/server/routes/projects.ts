import { handleOf } from '../../../schema/names.ts';
import { switchProject } from '../../actions/switch.ts';
import { activeKey, listProjects, showProject } from '../../reads/projects.ts';
import type { Api } from '../api.ts';

export function projectRoutes({ croft, app, workspace }: Api): void {
  // The list of a large root is megabytes of JSON, so it is encoded once per change.
  let list = { version: '', bytes: Buffer.alloc(0) };
  app.get('/api/projects', (c) => {
    const version = `${croft.tree.revision}/${croft.faults.revision}/${activeKey(croft)}`;
    if (list.version !== version) list = { version, bytes: Buffer.from(JSON.stringify(listProjects(croft))) };
    return c.body(list.bytes, 200, { 'content-type': 'application/json' });
  });

  workspace.get('/', (c) => c.json({ project: showProject(croft, c.var.project.key) }));

  workspace.post('/activate', async (c) => {
    const { key } = await switchProject(croft, c.var.project.key);
    return c.json({ project: showProject(croft, key), active_project: handleOf(key) });
  });
}
