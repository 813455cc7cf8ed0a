/** A form that an engine wants filled in, as Croft's questions, and the answers as that form. Pure. */
import * as z from 'zod';
import type { Answer, Question } from '../../../schema/request.ts';

const titled = z.array(z.object({ const: z.string(), title: z.string(), description: z.string().nullish() }));
const choices = { enum: z.array(z.string()).nullish(), oneOf: titled.nullish(), anyOf: titled.nullish() };
const field = z.object({
  type: z.string(),
  title: z.string().nullish(),
  description: z.string().nullish(),
  items: z.object(choices).optional(),
  ...choices,
});
const form = z.object({ properties: z.record(z.string(), field).default({}) });

type Field = z.infer<typeof field>;
type Value = string | number | boolean | string[];

const YES_OR_NO = [
  { const: 'true', title: 'Yes' },
  { const: 'false', title: 'No' },
];

function optionsOf(given: Field): z.infer<typeof titled> {
  const { oneOf, anyOf, enum: plain } = given.items ?? given;
  return given.type === 'boolean'
    ? YES_OR_NO
    : (oneOf ?? anyOf ?? plain?.map((each) => ({ const: each, title: each })) ?? []);
}

function valueOf(given: Field, answer: string | string[]): Value {
  const values = [answer].flat().map((label) => optionsOf(given).find(({ title }) => title === label)?.const ?? label);
  if (given.type === 'array') return values;
  if (given.type === 'boolean') return values[0] === 'true';
  return given.type === 'number' || given.type === 'integer' ? Number(values[0]) : values.join(', ');
}

export interface Form {
  questions: Question[];
  fillIn: (answers: Answer['answers']) => Record<string, Value>;
}

/** Undefined for one that cannot be read. One with no field asks only for a yes. */
export function readForm(message: string, schema: unknown): Form | undefined {
  const { properties } = form.safeParse(schema).data ?? {};
  if (!properties) return undefined;
  const fields = Object.entries(properties);
  const questions = fields.map(([name, given], at): Question => {
    const own = given.description ?? given.title ?? name;
    return {
      question: [...new Set([...(at === 0 ? [message] : []), own])].join('\n'),
      header: given.title ?? name,
      options: optionsOf(given).map(({ title, description }) => ({
        label: title,
        description: description ?? '',
        preview: '',
      })),
      multiSelect: given.type === 'array',
    };
  });
  const confirmation = {
    question: message,
    header: '',
    options: [{ label: 'Yes', description: '', preview: '' }],
    multiSelect: false,
  };
  return {
    questions: questions.length > 0 ? questions : [confirmation],
    fillIn: (answers = {}) =>
      Object.fromEntries(
        fields.flatMap(([name, given], at) => {
          const answer = answers[questions[at]?.question ?? ''];
          return answer === undefined ? [] : [[name, valueOf(given, answer)]];
        }),
      ),
  };
}
