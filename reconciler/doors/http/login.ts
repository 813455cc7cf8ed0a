import { createHash } from 'node:crypto';
import type { Context, Hono } from 'hono';
import { setCookie } from 'hono/cookie';
import { html, raw } from 'hono/html';
import { redeemLogin } from '../../adapters/state/secrets.ts';
import { isFromOtherUser } from '../../adapters/state/sockets.ts';
import type { Croft } from '../../croft.ts';
import type { AppEnv } from './api.ts';
import type { Guard } from './guard.ts';

const STYLE = [
  ':root{color-scheme:light dark;font:16px/1.5 system-ui,sans-serif}',
  'main{max-width:26rem;margin:12vh auto;padding:0 1rem}',
  'pre{margin-left:1.5rem;font-size:1.125rem;font-weight:600}',
  'code{white-space:nowrap}',
  '[role=status]{font-weight:600}',
  'input,button{box-sizing:border-box;width:100%;margin-top:.5rem;padding:.5rem;font:inherit}',
].join('');
const STYLE_HASH = createHash('sha256').update(STYLE).digest('base64');
const POLICY = `default-src 'none'; img-src data:; style-src 'sha256-${STYLE_HASH}'; form-action 'self'; frame-ancestors 'none'`;

/** The page stands alone, because the site's own assets are behind the login. */
function loginPage(c: Context, refusal?: string): Response | Promise<Response> {
  const page = html`<!doctype html>
    <html lang="en">
      <meta charset="utf-8" />
      <meta name="viewport" content="width=device-width" />
      <link rel="icon" href="data:," />
      <title>Log in to Croft</title>
      ${raw(`<style>${STYLE}</style>`)}
      <main>
        <h1>Log in to Croft</h1>
        <p role="status">${refusal}</p>
        <p>To log this browser in, run this in a terminal:</p>
        <pre>croft open</pre>
        <p>
          With no <code>croft</code> on your PATH, run <code>node dist/croft.js open</code> in Croft's own folder. For a
          phone, add <code>--qr</code>.
        </p>
        <form method="post">
          <label>
            Or paste the token that <code>croft token</code> prints
            <input name="token" type="password" autocomplete="current-password" required />
          </label>
          <button>Log in</button>
        </form>
      </main>
    </html>`;
  return c.html(page, refusal === undefined ? 200 : 401, { 'content-security-policy': POLICY });
}

export function loginRoutes(app: Hono<AppEnv>, croft: Croft, guard: Guard): void {
  const logIn = (c: Context): Response => {
    const secure = c.req.header('origin')?.startsWith('https:') || c.req.header('x-forwarded-proto') === 'https';
    setCookie(c, guard.cookie.name, guard.cookie.value, {
      httpOnly: true,
      sameSite: 'Lax',
      secure,
      maxAge: 90 * 86_400,
    });
    const next = c.req.query('next') ?? '';
    return c.redirect(/^\/(?![/\\])[!-~]*$/.test(next) ? next : '/', 303);
  };

  app.get('/login', (c) => {
    const code = c.req.query('code');
    // A HEAD comes here too, from whatever checks a link before it is opened.
    if (code === undefined || c.env.incoming.method !== 'GET') return loginPage(c);
    const { incoming } = c.env;
    const isRedeemed = redeemLogin(croft.stateDir, code, croft.now(), () => isFromOtherUser(incoming.socket));
    if (isRedeemed || guard.isLoggedIn(incoming)) return logIn(c);
    return loginPage(c, 'That link has been used, has expired, or is for another user of this machine.');
  });
  app.post('/login', async (c) =>
    guard.isSecret(new URLSearchParams(await c.req.text()).get('token') ?? '')
      ? logIn(c)
      : loginPage(c, 'That is not the token.'),
  );
}
