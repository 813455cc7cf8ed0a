/** The token of each Croft that a test has started, so that a request needs only its URL. */
const tokens = new Map<string, string>();

export const rememberToken = (url: string, token: string) => void tokens.set(new URL(url).origin, token);

export const tokenOf = (url: string) => tokens.get(new URL(url).origin) ?? '';

export const bearer = (url: string) => ({ authorization: `Bearer ${tokenOf(url)}` });

export function fetchLoggedIn(
  url: string,
  init: Omit<RequestInit, 'headers'> & { headers?: Record<string, string> } = {},
) {
  return fetch(url, { ...init, headers: { ...bearer(url), ...init.headers } });
}
