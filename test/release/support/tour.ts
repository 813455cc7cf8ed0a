/** A tour uses Croft as a program would, and notes each answer under the name that the release's list gives it. */
import { beforeAll, expect, it } from 'vitest';
import { parse } from 'yaml';
import type { Sandbox } from '../../support/sandbox.ts';
import { compare, promisesOf, type Types } from './shapes.ts';
import { fixture } from './stored.ts';

interface Pins {
  types?: Types;
  answers: Types;
}

const pinsIn = (list: string, release?: string): Pins => parse(fixture(`json/${list}.yaml`, release));

export function parseOrText(text: string) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function startTour(box: Sandbox, answers: Map<string, unknown[]>) {
  const note = (name: string, answer: unknown) => answers.set(name, [...(answers.get(name) ?? []), answer]);
  return {
    note,
    /** Runs `croft <args> --json`. */
    cli: async (name: string, ...args: string[]) => {
      const { exitCode, stdout, stderr } = await box.run([...args, '--json']);
      note(name, { exit: exitCode, json: parseOrText(stdout), stderr });
      return parseOrText(stdout);
    },
    http: (url: string, token?: string) =>
      /** `route` starts with the method. */
      async function request(route: string, path: string, body?: unknown) {
        const headers = token === undefined ? undefined : { authorization: `Bearer ${token}` };
        const response = await fetch(url + path, { method: route.split(' ')[0], headers, body: JSON.stringify(body) });
        const answer = { status: response.status, body: parseOrText(await response.text()) };
        note(route, answer);
        return answer.body;
      },
  };
}

export type Tour = ReturnType<typeof startTour>;

/** Takes the tour once, and adds a test for each answer in <release>/json/<list>.yaml. */
export function holdToPins(list: string, box: Sandbox, take: (tour: Tour) => Promise<void>, release?: string) {
  const pins = pinsIn(list, release);
  const types = { ...pinsIn('workspace').types, ...pins.types };
  const answers = new Map<string, unknown[]>();
  const faultsOf = (name: string, kept = new Set<string>()) =>
    (answers.get(name) ?? [undefined]).flatMap((answer) => compare(types, pins.answers[name]!, answer, name, kept));

  beforeAll(() => take(startTour(box, answers)));

  it.each(Object.keys(pins.answers).map((name) => [name]))('keeps the fields of %s', (name) => {
    const given = JSON.stringify(answers.get(name))?.slice(0, 500);
    expect([...new Set(faultsOf(name))], `The answer began ${given}`).toEqual([]);
  });

  it('still gives each optional field and each pinned value somewhere', () => {
    const kept = new Set<string>();
    for (const name of Object.keys(pins.answers)) faultsOf(name, kept);
    const pinned = Object.entries({ ...pins.types, ...pins.answers });
    const promises = pinned.flatMap(([name, shape]) => promisesOf(types, shape, name));
    expect(promises.filter((promise) => !kept.has(promise))).toEqual([]);
  });
}
