import * as z from 'zod';
import { projectFileSchema } from './project-file.ts';
import { settingsSchema } from './settings.ts';

/** For completion in editors. They describe the plain spelling of each value; Croft itself accepts more. */
export function jsonSchemas(): Record<'project' | 'croft', object> {
  const describe = (title: string, schema: z.ZodType): object => ({
    title,
    ...z.toJSONSchema(schema, {
      io: 'input',
      target: 'draft-7',
      override: ({ zodSchema, jsonSchema }) => {
        // An agent needs no more than its name: `sky:`.
        if (zodSchema._zod.def.type === 'object' && jsonSchema.properties?.isolate)
          Object.assign(jsonSchema, { type: ['object', 'null'] });
      },
    }),
  });
  return { project: describe('Croft project', projectFileSchema), croft: describe('Croft settings', settingsSchema) };
}
