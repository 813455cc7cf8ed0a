/** A parsed project.yaml, the instance's settings and a few facts about the disk, to a Project. */
import { withoutCredentials } from './credentials.ts';
import { engineNames } from './engines.ts';
import { inherit } from './inherit.ts';
import { isSameMachine } from './machine-status.ts';
import { ROOT_KEY } from './names.ts';
import { holdOver, type Parsed, switchOff } from './parse.ts';
import { formatPlace, isError, type Place, type Problem } from './problem.ts';
import type { ProjectFile } from './project-file.ts';
import type { Project } from './project.ts';
import type { Verdict } from './salvage.ts';
import type { Settings } from './settings.ts';
import { didYouMean } from './spelling.ts';

export interface Facts extends Pick<Project, 'key' | 'dir' | 'workingDir' | 'contentDir' | 'hasOverview' | 'orphaned'> {
  /** The name and start day of a project that gives none. */
  folderName: string;
  createdOn: string;
  /** The working directory is a repository of its own, or will be once it is cloned. */
  ownRepo: boolean;
  /** Its `path` is not on this machine, so a clone of its `repo` stands in. */
  isAway?: boolean;
  problems: Problem[];
}

export function isManaged({ repo, path, managed }: ProjectFile): boolean {
  return repo === undefined && (managed ?? path === undefined);
}

/** Holds every choice of model to the `models` list. A trigger that breaks it is left out. */
function checkModels(project: Project, { value: own, locate }: Parsed<ProjectFile>): void {
  const isBarred = (model: string | undefined): boolean =>
    model !== undefined && project.models.length > 0 && !project.models.includes(model);
  const report = (verdict: Verdict, model: string | undefined): void => {
    const { drop: path, effect, ...kind } = verdict;
    const hint = `Use one of ${project.models.join(', ')}, or add it to models. ${effect}`;
    project.problems.push({
      ...kind,
      ...locate(path),
      message: `${path.join('.')} "${model}" is not in models`,
      hint,
    });
  };
  if (isBarred(project.model)) report(holdOver(['model']), project.model);
  for (const [name, { model }] of Object.entries(project.agents)) {
    if (model !== project.model && isBarred(model)) report(holdOver(['agents', name, 'model']), model);
  }
  for (const [name, { run }] of Object.entries(project.triggers)) {
    if (!isBarred(run.model)) continue;
    const path = own.triggers?.[name] ? ['triggers', name, 'run', 'model'] : ['hooks', name, 'capabilities', 'model'];
    report(switchOff(name, path), run.model);
    delete project.triggers[name];
  }
}

/** Only tasks need an engine, and they wait by themselves, so these are warnings. */
function unknownEngines(
  { engine, tasks }: Settings['defaults'],
  { engines }: Settings,
  locate: (path: string[]) => Place,
): Problem[] {
  const known = engineNames(engines);
  const named = [
    { name: engine, path: ['engine'] },
    { name: typeof tasks?.review === 'object' ? tasks.review.engine : undefined, path: ['tasks', 'review', 'engine'] },
  ];
  return named.flatMap(({ name, path }): Problem[] => {
    if (name === undefined || known.includes(name)) return [];
    const hint = didYouMean(name, known) ?? `Use one of ${known.join(', ')}.`;
    return [
      { code: 'invalid_value', severity: 'warning', ...locate(path), message: `there is no engine "${name}"`, hint },
    ];
  });
}

/** Keys that do nothing without another. */
function idleKeys({ tasks }: Project, { value: own, locate }: Parsed<ProjectFile>): Problem[] {
  const warn = (key: string, message: string, hint: string): Problem => ({
    code: 'invalid_value',
    severity: 'warning',
    ...locate(['tasks', key]),
    message,
    hint,
  });
  return [
    own.tasks?.draft &&
      tasks.land !== 'pr' &&
      warn('draft', 'tasks.draft does nothing without pull requests', 'Set "land: pr" beside it.'),
    own.tasks?.issues?.status &&
      !tasks.issues?.label &&
      warn('issues', 'tasks.issues names no label, so no issue becomes a task', 'Add one, as in "label: croft".'),
  ].flatMap((problem) => problem || []);
}

/** `defaults.host` keeps things from running twice. A task's claim does that already, so listed machines take tasks too. */
function otherTaskHostsOf(own: ProjectFile, { defaults, machines }: Settings): string[] {
  if (own.host !== undefined || defaults.host === undefined) return [];
  return Object.keys(machines).filter((name) => !isSameMachine(defaults.host, name));
}

export function resolveProject(parsed: Parsed<ProjectFile>, settings: Parsed<Settings>, facts: Facts): Project {
  const own = parsed.value;
  const started = own.started ?? own.updated ?? facts.createdOn;
  const project: Project = {
    key: facts.key,
    name: own.name ?? facts.folderName,
    slug: facts.key,
    status: own.status ?? 'active',
    domain: own.domain ?? [],
    visibility: own.visibility ?? 'private',
    started,
    updated: own.updated ?? started,
    summary: own.summary ?? '',
    group: own.group,
    links: own.links ?? [],
    pinned: own.pinned ?? [],
    repo: own.repo && withoutCredentials(own.repo),
    path: facts.isAway ? undefined : own.path,
    managed: isManaged(own),
    ...inherit(own, settings.value.defaults, facts.ownRepo),
    otherTaskHosts: otherTaskHostsOf(own, settings.value),
    triggers: { ...own.hooks, ...own.schedules, ...own.triggers },
    dir: facts.dir,
    workingDir: facts.workingDir,
    contentDir: facts.contentDir,
    repoBacked: own.repo !== undefined,
    hasOverview: facts.hasOverview,
    orphaned: facts.orphaned,
    problems: [...(facts.key === ROOT_KEY ? settings.problems : []), ...facts.problems, ...parsed.problems],
  };
  checkModels(project, parsed);
  project.problems.push(...idleKeys(project, parsed), ...unknownEngines(own, settings.value, parsed.locate));
  if (facts.key === ROOT_KEY)
    project.problems.push(
      ...unknownEngines(settings.value.defaults, settings.value, (path) => settings.locate(['defaults', ...path])),
    );
  const error = project.problems.find(isError) ?? settings.problems.find(isError);
  if (error) project.held = `${formatPlace(error)}: ${error.message}`;
  return project;
}
