/** As much of a Makefile as tells what a target runs. Pure. */

export interface Makefile {
  /** By target: its prerequisites and its recipe. */
  rules: Map<string, string>;
  /** Variables, includes and conditionals, which any rule may depend on. */
  settings: string;
}

const RULE = /^([^\s:=#][^:=#]*?)\s*::?(?![:=])(.*)$/;

export const isMakefile = (name: string): boolean => /^(GNUm|M|m)akefile$|\.mk$/.test(name);

export function parseMakefile(text = ''): Makefile {
  const rules = new Map<string, string>();
  const add = (targets: string[], part: string): void => {
    for (const target of targets) rules.set(target, `${rules.get(target) ?? ''}${part.trim()}\n`);
  };
  let settings = '';
  let targets: string[] = [];
  for (const line of text.replace(/\\\r?\n\s*/g, ' ').split(/\r?\n/)) {
    if (/^\s*(#|$)/.test(line)) continue;
    const [, names, rest = ''] = RULE.exec(line) ?? [];
    if (line.startsWith('\t')) add(targets, line);
    else if (names === undefined) settings += `${line}\n`;
    // Each name is a fact about that target alone.
    else if (names === '.PHONY') add(rest.trim().split(/\s+/), '# phony');
    else add((targets = names.split(/\s+/)), rest.replace(/#.*/, ''));
  }
  return { rules, settings };
}

/** Patterns, computed names and special targets such as `.IGNORE` can apply to anything. */
export const appliesToAll = (target: string): boolean => /^\.|[%$]/.test(target);

const READ_UNNAMED = /^(CC|CXX|CPP|AR|AS|LD|RM|MAKE\w*|SHELL|\w*(FLAGS|LIBS|PATH|OPTIONS|ARCH))$/;

/** The settings without the variables that neither make itself nor any of `commands` reads. */
export function settingsFor({ settings }: Makefile, commands: string): string {
  const isRead = (name: string): boolean =>
    READ_UNNAMED.test(name) ||
    new RegExp(`\\$+[({]?${name}\\b`).test(commands) ||
    /^(export\s*$|ifn?def)/m.test(settings);
  return settings.replace(/^(\w+)\s*[:+?]?=.*/gm, (line, name: string) => (isRead(name) ? line : ''));
}
