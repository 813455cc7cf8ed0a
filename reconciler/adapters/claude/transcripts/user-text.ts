/** What a `user` record's text really is. Claude Code files much besides the person's words under that type. */
export type UserText =
  /** `whole` still has the tagged blocks, which a sender may have written and will look for. */
  | { kind: 'prompt'; text: string; whole: string }
  | { kind: 'notice'; text: string }
  | { kind: 'interrupted'; text: string };

/** What Croft shows where a record has no words of its own. */
export const NOTICES = {
  interrupted: 'Interrupted',
  taskEnded: 'A background task ended',
  compacted: 'The chat was compacted',
  anew: 'The engine could not resume this chat, and began anew from the task and the work so far',
};

/** The text between the first `<name>` and its closing tag. */
function tagged(text: string, name: string): string | undefined {
  const start = text.indexOf(`<${name}>`);
  const end = text.indexOf(`</${name}>`, start);
  return start === -1 || end === -1 ? undefined : text.slice(start + name.length + 2, end).trim();
}

/** Drops a leading `<name>…</name>` block, as often as there is one. */
function dropLeading(text: string, name: string): string {
  let rest = text;
  while (rest.startsWith(`<${name}>`) && rest.includes(`</${name}>`)) {
    rest = rest.slice(rest.indexOf(`</${name}>`) + name.length + 3).trimStart();
  }
  return rest;
}

/** What Claude Code and editors add to a prompt. Within a line, the person is more likely writing about such a tag. */
const ADDED = /^[ \t]*<(system-reminder|ide_[a-z_]{1,40})>/m;

function withoutAdded(text: string): string {
  let kept = '';
  let rest = text;
  for (let found = ADDED.exec(rest); found; found = ADDED.exec(rest)) {
    const closing = `</${found[1]}>`;
    const end = rest.indexOf(closing, found.index);
    if (end === -1) break;
    kept += rest.slice(0, found.index);
    rest = rest.slice(end + closing.length).trimStart();
  }
  return (kept + rest).trim();
}

function typedWords(text: string): string {
  const withoutContext = dropLeading(text, 'project-context');
  // Paddock opens a chat with the project's notes and this label.
  const words = withoutContext === text ? text : withoutContext.replace(/^My request:\s*/, '');
  return words.replace(/<pasted_content\b[^<>]{0,200}>\n?|\n?<\/pasted_content\b[^<>]{0,200}>/g, '').trim();
}

function notice(text: string | undefined): UserText | undefined {
  return text === undefined || text === '' ? undefined : { kind: 'notice', text };
}

export function isTaskNotice(text: string): boolean {
  return text.startsWith('<task-notification>');
}

export function classifyUserText(raw: string): UserText | undefined {
  const text = withoutAdded(raw);
  if (text.startsWith('[Request interrupted by user')) return { kind: 'interrupted', text: NOTICES.interrupted };
  if (/^<command-(name|message)>/.test(text)) {
    return notice([tagged(text, 'command-name'), tagged(text, 'command-args')].join(' ').trim());
  }
  if (text.startsWith('<bash-input>')) return notice(`! ${tagged(text, 'bash-input') ?? ''}`);
  if (isTaskNotice(text)) return notice(tagged(text, 'summary') ?? NOTICES.taskEnded);
  if (/^<(local-command-|bash-)/.test(text)) return undefined;
  const words = typedWords(text);
  return words === '' ? undefined : { kind: 'prompt', text: words, whole: raw.trim() };
}
