/** The keys that a project may set for itself or inherit from `defaults` in croft.yaml. */
import * as z from 'zod';
import { engineName } from './engines.ts';
import { fault, flag, isMap, listOf, numeric, oneOf, readFlag, section, text } from './fields.ts';
import { AGENT_NAME, isSlug } from './names.ts';
import { sandboxSection } from './sandbox.ts';

export const PERMISSION_MODES = [
  'default',
  'manual',
  'acceptEdits',
  'plan',
  'auto',
  'dontAsk',
  'bypassPermissions',
] as const;
export type PermissionMode = (typeof PERMISSION_MODES)[number];

export const permissionMode = oneOf(PERMISSION_MODES).describe('What Claude may do without asking.');
export const spawnDepth = numeric(z.int().min(0).max(8)).describe('How long a chain of agents starting agents may be.');

const atLeast = (least: number, description: string) => numeric(z.int().min(least)).optional().describe(description);

/** Text that becomes an argument of another program. */
export const argument = text.refine(
  (value) => /^[^\s-]\S*$/.test(value),
  fault('is not a name', 'A name has no spaces and does not start with "-".'),
);

export const LANDINGS = ['merge', 'squash', 'pr'] as const;

export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const;

export const accountName = text
  .toLowerCase()
  .refine(isSlug, fault('is not an account name', 'Use letters and digits, joined by single hyphens.'));

const toolRule = text.refine(
  (rule) => /^[\w*-]+(\(.+\))?$/s.test(rule),
  fault(
    'is not a permission rule',
    "Give a tool, such as Read or 'Bash(npm test:*)'. Put a rule with a comma in a list.",
  ),
);

const variableName = z
  .string()
  .refine((name) => /^[A-Za-z_]\w*$/.test(name), fault('is not a variable name', 'Use letters, digits and "_".'))
  .refine(
    (name) => !/^(HOME|CLAUDE_CONFIG_DIR|CROFT_\w+)$/.test(name),
    fault("is Croft's to set", 'For another Claude config directory, use "account".'),
  );

const variable = z.preprocess(
  (value) => (typeof value === 'number' || typeof value === 'boolean' ? String(value) : (value ?? '')),
  z.string().refine((value) => !value.includes('\0'), fault('holds a NUL character', 'Remove it.')),
);

export const branchName = text.refine(
  (name) => !/^[-/.]|[\s~^:?*[\\\p{Cc}]|\.\.|@\{|\/\/|[/.]$/u.test(name),
  fault('is not a branch name', 'Name a branch, such as main.'),
);

const agent = section({
  run: oneOf(['on-demand', 'always', 'never']).optional().describe('When the agent runs.'),
  instructions: text.optional().describe("Added to the agent's brief."),
  model: argument.optional().describe("This agent's model."),
  permissionMode: permissionMode.optional(),
  isolate: flag.optional().describe('Work in .work/<agent>, a git worktree where the project is a repository.'),
});

const reviewer = section({
  model: argument.optional().describe("The reviewer's model. The task's if absent."),
  engine: engineName.optional().describe("The program that runs it. The task's if absent."),
  instructions: text.optional().describe("Added to the reviewer's brief."),
});
export type Reviewer = z.output<typeof reviewer>;

const review = z.preprocess(readFlag, z.union([z.boolean(), reviewer]));

const agentName = z
  .string()
  .refine((name) => AGENT_NAME.test(name), fault('is not an agent name', 'Use a letter, then letters and digits.'));

/** Takes `[ann, bob]` as well as a map, and names in any letter case. */
function toRoster(value: unknown, context: z.RefinementCtx): unknown {
  const names: unknown = typeof value === 'string' ? value.split(',') : value;
  const isNames = Array.isArray(names) && names.every((name) => typeof name === 'string');
  if (!isNames && !isMap(value)) return value;
  const entries = isNames ? names.map((name) => [name, {}] as const) : Object.entries(value as object);
  const roster = Object.fromEntries(entries.map(([name, each]) => [name.trim().toLowerCase(), each]));
  if (Object.keys(roster).length < entries.length) {
    context.addIssue({ code: 'custom', ...fault('names one agent twice', 'Letter case does not tell agents apart.') });
  }
  return roster;
}

export const inheritableShape = {
  host: text.optional().describe('The one machine on which things start by themselves. Absent: every machine.'),
  agents: z
    .preprocess(toRoster, z.record(agentName, agent))
    .optional()
    .describe('The roster, by name. It replaces the default one, and the first is the lead.'),
  engine: engineName
    .optional()
    .describe('The program that does its tasks: claude, codex, opencode, or one from croft.yaml.'),
  model: argument.optional().describe('The model, by alias or id.'),
  models: listOf(argument, { commas: true }).optional().describe('The only models that agents and triggers may use.'),
  permissionMode: permissionMode.optional(),
  allowedTools: listOf(toolRule, { commas: true })
    .optional()
    .describe('Permission rules that are approved in advance for its agents.'),
  env: z
    .record(variableName, variable)
    .optional()
    .describe('Variables for Claude Code and what it runs. They are pushed, so put no secret here.'),
  effort: oneOf(EFFORTS).optional().describe('How hard the model thinks.'),
  account: accountName
    .optional()
    .describe('The Claude login to use, by a name that `croft account` maps on each machine.'),
  worktree: section({
    setup: text.optional().describe('A shell command that readies each new worktree, such as npm ci.'),
    base: branchName
      .optional()
      .describe("The branch that work starts from and lands on. The remote's default one if absent."),
    timeoutMinutes: numeric(z.number().positive().max(1440))
      .optional()
      .describe('How long setup, or a check, may take.'),
  })
    .optional()
    .describe('How worktrees are made.'),
  tasks: section({
    check: text.optional().describe('A shell command that must pass before review, and before landing.'),
    maxParallel: atLeast(1, "How many of the project's tasks run at once."),
    maxAttempts: atLeast(1, 'How often the check may fail before the task does.'),
    maxMinutes: numeric(z.number().positive())
      .optional()
      .describe("How long one task's agent may work before it is stopped. Waits do not count."),
    maxUsd: numeric(z.number().positive()).optional().describe('How much one task may cost before it is stopped.'),
    land: oneOf(LANDINGS).optional().describe('How approved work reaches the base.'),
    push: flag.optional().describe('Push the base after landing.'),
    draft: flag.optional().describe('With "land: pr", open a draft as soon as a task is in review.'),
    issues: section({
      label: z
        .preprocess((value) => (typeof value === 'number' ? String(value) : value), text)
        .optional()
        .describe('Each open issue with this label becomes a task.'),
      status: oneOf(['todo', 'queued'])
        .optional()
        .describe('queued starts those that people who may push have written and labelled.'),
    })
      .optional()
      .describe("Make tasks of the repository's issues on GitHub."),
    stack: flag.optional().describe('Start a task from the work of those that it is after, once they are in review.'),
    rehearse: flag.optional().describe('While the machine is idle, check the tasks in review together.'),
    tests: listOf(text, { commas: true }).optional().describe('The test files, in the syntax of .gitignore.'),
    protect: listOf(text, { commas: true })
      .optional()
      .describe('The paths whose change asks for a look, in the syntax of .gitignore.'),
    review: review.optional().describe('Have a second agent review the work before you do.'),
  })
    .optional()
    .describe('How tasks are run and landed.'),
  sandbox: sandboxSection.optional().describe('What the operating system confines, and what that may reach.'),
  driveMode: oneOf(['session', 'batch']).optional().describe('Interactive Claude, or one `claude -p` per message.'),
  maxTurns: numeric(z.int().min(1).max(1000)).optional().describe('The most steps in a batch or trigger run.'),
  docker: flag.optional().describe('Run agents and triggers in a container.'),
  dockerImage: argument
    .optional()
    .describe('The image for `docker: true`. It must have `claude` and `socat` on its PATH.'),
  maxSpawnDepth: spawnDepth.optional(),
  hooksMcpEnabled: flag.optional().describe("Let agents edit this project's triggers through MCP."),
  recovery: section({
    surfaceKilledTask: flag.optional().describe('Show that an agent died in the middle of a turn.'),
    autoReDrive: flag.optional().describe('Restart such an agent and ask it to go on.'),
    debounceMs: atLeast(0, 'How long to wait before doing so.'),
    maxRetries: atLeast(0, 'How often to do so in a row.'),
  })
    .optional()
    .describe('What happens when an agent dies in the middle of a turn.'),
  attachments: section({
    enabled: flag.optional().describe('Allow `croft send --file`.'),
    maxFileSizeMb: atLeast(1, 'The largest file.'),
    maxFilesPerMessage: atLeast(1, 'The most files in one message.'),
    allowedTypes: listOf(text, { commas: true }).optional().describe('"*", MIME patterns or extensions.'),
  })
    .optional()
    .describe('Limits on files sent with a message.'),
  curation: section({
    overviewMaxTokens: atLeast(1, 'The budget for OVERVIEW.md.'),
    changelogMaxTokens: atLeast(1, 'How much of CHANGELOG.md the sweeper is shown.'),
    claudeMaxTokens: atLeast(1, 'The budget for the curated notes in CLAUDE.md.'),
  })
    .optional()
    .describe("The sweeper's budgets."),
  backup: section({
    chats: flag.optional().describe('Include chats in `git push`. They can hold secrets: use a private remote.'),
  })
    .optional()
    .describe('What the backup includes.'),
};

export const inheritableSchema = section(inheritableShape);
export type Inheritable = z.output<typeof inheritableSchema>;
