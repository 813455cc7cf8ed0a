/** croft.yaml. */
import * as z from 'zod';
import { enginesSchema } from './engines.ts';
import { flag, numeric, oneOf, readFlag, section } from './fields.ts';
import { inheritableSchema } from './inheritable.ts';
import { machinesSchema } from './machines.ts';

const minutes = numeric(z.number().min(0));
const minutesOrOff = z.preprocess(
  (value) => (readFlag(value) === false || /^never$/i.test(String(value)) ? 0 : value),
  minutes,
);

export const settingsSchema = section({
  maxRunning: numeric(z.int().min(1)).default(14).describe('Claude processes at once, over all projects.'),
  idleMinutes: minutesOrOff.default(30).describe('Suspend an agent after this long idle. 0: never.'),
  sweepMinutes: minutes.default(5).describe('The least time between two sweeps of one project.'),
  claudeHome: oneOf(['user', 'private'])
    .default('user')
    .describe('Your own Claude config and login, or a separate one.'),
  maxUnattendedRuns: numeric(z.int().min(0))
    .default(200)
    .describe('Tasks, sweeps, trigger runs and agent-sent messages a day.'),
  maxDailyUsd: z
    .preprocess(
      (value) => (typeof value === 'string' ? value.replace(/^\s*\$/, '') : value),
      numeric(z.number().min(0)),
    )
    .optional()
    .describe("Once a day's cost reaches this, work that no person asked for waits."),
  autoCommit: flag.default(true).describe('Commit what Croft itself wrote.'),
  syncMinutes: minutesOrOff.default(0).describe('Pull and push this often. 0: off.'),
  machines: machinesSchema.default({}).describe('The machines that share this workspace, and how ssh reaches each.'),
  engines: enginesSchema
    .default({})
    .describe('Agents that speak the Agent Client Protocol, by the name that "engine" takes.'),
  defaults: inheritableSchema.default({}).describe('What every project inherits.'),
});

export type Settings = z.output<typeof settingsSchema>;
