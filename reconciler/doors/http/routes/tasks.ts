import * as z from 'zod';
import { listAllTasks } from '../../../features/peers/index.ts';
import { addTask, readTask, readTaskFileDiff, setTaskStatus } from '../../../features/tasks/index.ts';
import { type Api, readBody } from '../api.ts';

export function taskRoutes({ croft, engine, app, workspace, personOnly }: Api): void {
  app.get('/api/tasks', async (c) => c.json({ tasks: await listAllTasks(croft, engine) }));
  workspace.get('/tasks', async (c) => c.json({ tasks: await listAllTasks(croft, engine, c.var.project.key) }));
  workspace.post('/tasks', personOnly, async (c) =>
    c.json({ task: await addTask(croft, engine, c.var.project.key, await readBody(c, z.unknown())) }, 201),
  );
  workspace.get('/tasks/:name', async (c) =>
    c.json({ task: await readTask(croft, engine, c.var.project.key, c.req.param('name')) }),
  );
  workspace.get('/tasks/:name/diff', async (c) =>
    c.json({
      file: await readTaskFileDiff(croft, engine, c.var.project.key, c.req.param('name'), c.req.query('path') ?? ''),
    }),
  );
  workspace.put('/tasks/:name', personOnly, async (c) =>
    c.json({
      task: await setTaskStatus(croft, engine, c.var.project.key, c.req.param('name'), await readBody(c, z.unknown())),
    }),
  );
}
