import { afterEach, describe, expect, it, vi } from 'vitest';
import { nextMark, nextTime, type Schedule } from '../../../reconciler/features/triggers/schedule.ts';

afterEach(() => vi.unstubAllEnvs());

/** The times, in UTC, at which a schedule fires for a Croft that looks every minute. */
function firings(keys: Partial<Schedule>, from: string, hours: number) {
  const schedule: Schedule = { type: 'schedule', ...keys };
  const fired: string[] = [];
  let since = Date.parse(from);
  let due = nextTime(schedule, since);
  for (let now = since + 500; now < Date.parse(from) + hours * 3_600_000; now += 60_000) {
    if (due > now) continue;
    fired.push(new Date(now).toISOString().slice(8, 16));
    since = nextMark(schedule, since, now);
    due = nextTime(schedule, since);
  }
  return fired;
}

describe('a schedule in New York', () => {
  const spring = '2027-03-13T00:00Z';
  const autumn = '2027-11-06T00:00Z';

  it.each([
    ['keeps its local time when the clocks go forward', { cron: '0 9 * * *' }, spring, 48, ['13T14:00', '14T13:00']],
    ['keeps its local time when they go back', { cron: '0 9 * * *' }, autumn, 48, ['06T13:00', '07T14:00']],
    ['runs once for a time that is skipped', { cron: '30 2 * * *' }, spring, 72, ['13T07:30', '14T07:00', '15T06:30']],
    ['runs once for a time that comes twice', { cron: '30 1 * * *' }, autumn, 72, ['06T05:30', '07T05:30', '08T06:30']],
    ['counts an interval in real hours', { interval: '1d' }, spring, 49, ['14T00:00', '15T00:00']],
  ])('%s', (_, keys, from, hours, expected) => {
    vi.stubEnv('TZ', 'America/New_York');
    expect(firings(keys, from, hours)).toEqual(expected);
  });

  it('is never due again at once, even in the hour that repeats', () => {
    vi.stubEnv('TZ', 'America/New_York');
    for (let since = Date.parse('2027-11-07T04:00Z'); since < Date.parse('2027-11-07T08:00Z'); since += 7 * 60_000) {
      const wait = nextTime({ type: 'schedule', cron: '*/10 * * * *' }, since) - since;
      expect(wait).toBeGreaterThan(0);
      expect(wait).toBeLessThanOrEqual(70 * 60_000);
    }
  });
});
