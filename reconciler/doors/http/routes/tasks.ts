import * as z from 'zod';
import { numeric } from '../../../../schema/fields.ts';
import { parseInput } from '../../../../schema/issues.ts';
import { listAllTasks } from '../../../features/peers/index.ts';
import {
  addTask,
  readTask,
  readTaskCommit,
  readTaskFileDiff,
  readTaskLog,
  requireTask,
  sendRemarks,
  setTaskStatus,
} from '../../../features/tasks/index.ts';
import { type Api, readBody } from '../api.ts';

const diffQuery = z.object({ path: z.string().default(''), page: numeric(z.int().positive()).optional() });

export function taskRoutes({ croft, engine, app, workspace, personOnly }: Api): void {
  app.get('/api/tasks', async (c) => c.json({ tasks: await listAllTasks(croft, engine) }));
  workspace.get('/tasks', async (c) => c.json({ tasks: await listAllTasks(croft, engine, c.var.project.key) }));
  workspace.post('/tasks', personOnly, async (c) =>
    c.json({ task: await addTask(croft, engine, c.var.project.key, await readBody(c, z.unknown())) }, 201),
  );
  workspace.get('/tasks/:name', async (c) =>
    c.json({ task: await readTask(croft, engine, c.var.project.key, c.req.param('name')) }),
  );
  workspace.get('/tasks/:name/diff', async (c) => {
    const { path, page } = parseInput(diffQuery, c.req.query());
    const taskState = await requireTask(croft, engine, c.var.project.key, c.req.param('name'));
    return c.json({ file: await readTaskFileDiff(croft, taskState, path, page) });
  });
  workspace.get('/tasks/:name/commits/:id', async (c) => {
    const taskState = await requireTask(croft, engine, c.var.project.key, c.req.param('name'));
    return c.json(await readTaskCommit(croft, taskState, c.req.param('id')));
  });
  workspace.get('/tasks/:name/log', async (c) =>
    c.json({ log: readTaskLog(croft, await requireTask(croft, engine, c.var.project.key, c.req.param('name'))) }),
  );
  workspace.post('/tasks/:name/review', personOnly, async (c) =>
    c.json({
      task: await sendRemarks(croft, engine, c.var.project.key, c.req.param('name'), await readBody(c, z.unknown())),
    }),
  );
  workspace.put('/tasks/:name', personOnly, async (c) =>
    c.json({
      task: await setTaskStatus(croft, engine, c.var.project.key, c.req.param('name'), await readBody(c, z.unknown())),
    }),
  );
}
