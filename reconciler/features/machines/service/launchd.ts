import { join } from 'node:path';
import { shellQuote } from '../../../adapters/shell/quote.ts';
import type { Manager, Service } from './service.ts';

const labelOf = ({ name }: Service): string => `local.${name}`;
const fileOf = (service: Service): string => join(service.home, 'Library', 'LaunchAgents', `${labelOf(service)}.plist`);

function string(text: string): string {
  return `<string>${text.replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`)}</string>`;
}

function render(service: Service): string {
  const { command, env, home, name } = service;
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${string(labelOf(service))}
  <key>ProgramArguments</key>
  <array>
    ${command.map(string).join('\n    ')}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
    ${Object.entries(env)
      .map(([key, value]) => `<key>${key}</key>${string(value)}`)
      .join('\n    ')}
  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key>
  <dict>
    <key>SuccessfulExit</key><false/>
  </dict>
  <!-- Agents run in a tmux server that Croft starts. Stopping or restarting Croft must leave it alone. -->
  <key>AbandonProcessGroup</key><true/>
  <!-- Otherwise launchd throttles the agents' CPU and disk use. -->
  <key>ProcessType</key>${string('Interactive')}
  <key>StandardErrorPath</key>${string(join(home, 'Library', 'Logs', `${name}.log`))}
</dict>
</plist>
`;
}

const stop = (service: Service): string[] => [`launchctl bootout gui/$(id -u)/${labelOf(service)}`];

export const launchd: Manager = {
  fileOf,
  linksOf: () => [],
  render,
  start: (service) => [
    // It fails where none was installed before.
    `${stop(service).join()} 2>/dev/null`,
    `launchctl bootstrap gui/$(id -u) ${shellQuote(fileOf(service))}`,
  ],
  stop,
};
