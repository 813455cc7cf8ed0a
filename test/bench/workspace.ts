/** Generated workspaces and transcripts. */
import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { stringify } from 'yaml';
import { digestOf, versionOf } from '../../reconciler/features/tasks/intent.ts';
import { formatEntry, parseTask } from '../../schema/task.ts';
import { type Machine, scratchMachine } from '../support/machine.ts';

const GROUPS = ['homelab', 'house', 'side-projects', 'work', 'reading'];
const STATUSES = ['active', 'active', 'idea', 'paused', 'done'];

export const slugOf = (n: number) => `project-${n}`;

export function projectYaml(n: number, summary = `The summary of project ${n}, about as long as people write them.`) {
  return `name: Project ${n}
slug: ${slugOf(n)}
status: ${STATUSES[n % STATUSES.length]}
domain: [tag-${n % 20}, tag-${n % 7}]
visibility: private
started: 2026-01-05
updated: 2026-0${1 + (n % 9)}-1${n % 10}
summary: ${summary}
group: ${GROUPS[n % GROUPS.length]}
`;
}

/** A committed workspace of notebooks, each with an overview, a changelog and a sidecar. */
export async function generateWorkspace(projects: number) {
  const box = await scratchMachine({ claude: true, settings: 'maxRunning: 15\nmaxUnattendedRuns: 0\n' });
  for (let n = 0; n < projects; n++) {
    box.write(`${slugOf(n)}/project.yaml`, projectYaml(n));
    box.write(`${slugOf(n)}/.gitignore`, '/.chats/\n/.work/\n');
    box.write(
      `${slugOf(n)}/OVERVIEW.md`,
      `# Project ${n}\n\n${'A paragraph with **some** detail about where things stand. '.repeat(12)}\n\n- One\n- Two\n`,
    );
    box.write(`${slugOf(n)}/CHANGELOG.md`, `# Changelog\n\n## 2026-01-05\n\n${'- Something happened.\n'.repeat(8)}`);
  }
  await box.git('add', '-A');
  await box.git('-c', 'gc.auto=0', 'commit', '--quiet', '-m', 'Generate');
  await box.claude.trust(box.root);
  return box;
}

export function appendTranscript(file: string, megabytes: number) {
  const turn = (type: string, n: number) => {
    const message = { id: `m${n}`, role: type, content: [{ type: 'text', text: `Turn ${n}. ${'word '.repeat(180)}` }] };
    return `${JSON.stringify({ type, uuid: `${type}${n}`, timestamp: '2026-01-05T10:00:00Z', message })}\n`;
  };
  const megabyte = Array.from({ length: 490 }, (_, n) => turn('user', n) + turn('assistant', n)).join('');
  for (let written = 0; written < megabytes; written++) appendFileSync(file, megabyte);
}

/** 100 tasks in each of 100 projects, each with the file and the record that a landing on this machine leaves. */
export async function addFinishedTasks(box: Machine) {
  const entries = ['Started on here.', 'In review:.', 'Approved.', 'Landed on main as 0123abc.'].map((line, at) =>
    formatEntry(Date.UTC(2026, 0, 5, at), line),
  );
  for (let n = 0; n < 10_000; n++) {
    const slug = slugOf(200 + (n % 100));
    const name = `task-${n}`;
    const keys = { branch: `croft/task/${name}`, head: 'a'.repeat(40), chat: randomUUID(), machine: 'here' };
    const text = `# Task ${n}\n\n${'A sentence that says what is to be done. '.repeat(8)}`;
    const source = `---\n${stringify({ status: 'done', ...keys })}---\n${text}\n\n## Result\n\n${entries.join('\n')}\n`;
    const file = parseTask(`${slug}/tasks/${name}.md`, source);
    const state = { seen: [versionOf(file)], mark: digestOf(file), attempts: 0, nudges: 0, chores: [] };
    box.write(`${slug}/tasks/${name}.md`, source);
    box.write(
      `.git/croft/tasks/${slug}/${name}.json`,
      JSON.stringify({ status: 'done', keys, entries, terms: { title: `Task ${n}` }, ...state }),
    );
  }
  await box.git('add', '-A');
  await box.git('-c', 'gc.auto=0', 'commit', '--quiet', '-m', 'Finish tasks');
}
