/** The root is a workspace like any other. Its key is empty, so never test a key for truth. */
export const ROOT_KEY = '';

/** What stands for the root where an empty string cannot: arguments, JSON fields, session ids. */
export const ROOT_HANDLE = 'default';

export const MAX_SLUG_LENGTH = 64;
export const AGENT_NAME = /^[a-z][a-z0-9]*$/;
export const TRIGGER_NAME = /^[A-Za-z0-9_-][A-Za-z0-9._-]{0,63}$/;
export const DEFAULT_ROSTER = ['sky', 'alloy', 'sarah', 'adam', 'echo', 'onyx', 'fable'];

export function isSlug(text: string): boolean {
  return /^[a-z0-9]+(-[a-z0-9]+)*$/.test(text);
}

/** Empty where the text has no ASCII letter or digit: transliterate first. */
export function slugify(text: string): string {
  const words =
    text
      .toLowerCase()
      .replaceAll("'", '')
      .match(/[a-z0-9]+/g) ?? [];
  return words.join('-').slice(0, MAX_SLUG_LENGTH).replace(/-$/, '');
}

export function handleOf(key: string): string {
  return key === ROOT_KEY ? ROOT_HANDLE : key;
}

export function keyOf(handle: string): string {
  return handle === ROOT_HANDLE ? ROOT_KEY : handle;
}

export function sessionId(key: string, agent: string): string {
  return `${handleOf(key)}-${agent}`;
}

/** Agent names have no hyphen, so the last one divides the id. */
export function parseSessionId(id: string): { key: string; agent: string } | undefined {
  const cut = id.lastIndexOf('-');
  return cut < 1 ? undefined : { key: keyOf(id.slice(0, cut)), agent: id.slice(cut + 1) };
}
