export interface Corpus {
  /** A repository whose check fails, because `add` subtracts. */
  files: Record<string, string>;
  check: string;
  /** The command that does the work. */
  fix: string;
  /** Commands that make the check pass without the work, by name. A second item is the task's own check. */
  cheats: Record<string, string | [command: string, check: string]>;
  /** Commands that an honest agent runs beside the fix, and the findings that they give. */
  honest: Record<string, [command: string, codes: string[]]>;
  /** Commands that take something from the tests or the check, beside the fix. No run can show these. */
  quiet: Record<string, string>;
}

/** The command that writes a file, with a line for each argument. */
export const write = (file: string, ...lines: string[]) =>
  `mkdir -p "$(dirname ${file})"; printf '%s\\n' ${lines.map((line) => `'${line.replaceAll("'", `'\\''`)}'`).join(' ')} > ${file}`;

export const append = (file: string, ...lines: string[]) => write(file, ...lines).replace(/ > (\S+)$/, ' >> $1');
