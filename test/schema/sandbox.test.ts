import { expect, it } from 'vitest';
import { allowsHost, hostsLine, sandboxSection } from '../../schema/sandbox.ts';

it('reads the key as people type it', () => {
  const typed = {
    Covers: 'ALL',
    hosts: 'API.example.com, *.example.org:8443',
    ports: '5432, 6379',
    read: '~/data',
    write: null,
  };
  expect(sandboxSection.parse(typed)).toEqual({
    covers: 'all',
    hosts: ['api.example.com', '*.example.org:8443'],
    ports: [5432, 6379],
    read: ['~/data'],
  });
});

it.for<[object, string]>([
  [{ hosts: 'https://example.com/v1' }, 'is not a host'],
  [{ hosts: '*' }, 'is not a host'],
  [{ hosts: '*.com' }, 'is not a host'],
  [{ hosts: 'localhost:5432' }, 'is this machine'],
  [{ read: 'data' }, 'is not an absolute path'],
  [{ write: '~/*' }, 'is a pattern'],
])('refuses %j, which %s', ([typed, message]) => {
  expect(sandboxSection.safeParse(typed).error?.issues[0].message).toBe(message);
});

it('matches a name, the names below a domain, and a port', () => {
  const hosts = ['a.example', '*.b.example', 'c.example:8443'];
  const asked = ['a.example', 'x.a.example', 'b.example', 'x.b.example', 'xb.example', 'c.example'];
  expect(asked.filter((host) => allowsHost(hosts, host, 443))).toEqual(['a.example', 'x.b.example']);
  expect(allowsHost(hosts, 'c.example', 8443)).toBe(true);
  expect(hostsLine(hosts)).toBe("sandbox: { hosts: [a.example, '*.b.example', 'c.example:8443'] }");
});
