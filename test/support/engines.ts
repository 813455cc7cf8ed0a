/** The real Codex and OpenCode, with scratch settings that point them at the scripted model. */
import { join } from 'node:path';
import { packageDir } from '../../reconciler/package.ts';
import type { Sandbox } from './sandbox.ts';

export const ENGINES = ['codex', 'opencode'] as const;

/** Call it before Croft is up. */
export function installEngines(box: Sandbox, more: object = {}) {
  const { url } = box.claude.mock;
  box.write(
    join(box.home, '.codex/config.toml'),
    `model = "scripted"
model_provider = "local"
check_for_update_on_startup = false
[analytics]
enabled = false
[features]
plugins = false
[model_providers.local]
name = "local"
base_url = "${url}/v1"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`,
  );
  const models = { scripted: { cost: { input: 1000, output: 1000 }, limit: { context: 100_000, output: 1000 } } };
  const local = { npm: '@ai-sdk/openai-compatible', options: { baseURL: `${url}/v1`, apiKey: 'none' }, models };
  const settings = {
    model: 'local/scripted',
    enabled_providers: ['local'],
    provider: { local },
    share: 'disabled',
    snapshot: false,
  };
  box.write(join(box.home, '.config/opencode/opencode.json'), JSON.stringify(settings));
  // OpenCode would install its plugin library. With this registry it reaches no other host.
  box.write(join(box.home, '.npmrc'), `registry=${url}\n`);
  Object.assign(box.env, {
    PATH: `${join(packageDir, 'test/engines/node_modules/.bin')}:${box.env.PATH}`,
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
  });
  const hosts = [new URL(url).host];
  box.write(
    'croft.yaml',
    `${box.read('croft.yaml')}\nengines: ${JSON.stringify({ codex: { hosts }, opencode: { hosts }, ...more })}\n`,
  );
}
