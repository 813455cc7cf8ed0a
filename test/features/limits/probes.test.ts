import { expect, it } from 'vitest';
import { probeDue } from '../../../reconciler/features/limits/controller.ts';
import { DEFAULT_TIMINGS } from '../../../schema/timings.ts';

const NOW = 1_000_000_000;

it.each([
  ['at once at first', { probes: 0, probedAt: 0 }, 0],
  ['within a minute after that', { probes: 1, probedAt: NOW }, 10_000],
  ['at the reset', { probes: 9, probedAt: NOW, until: NOW + 5000 }, 5000],
  ['every quarter of an hour while the reset is days away', { probes: 50, probedAt: NOW, until: NOW * 2 }, 900_000],
  ['after a wait where the reset has passed in vain', { probes: 1, probedAt: NOW, until: NOW - 1 }, 10_000],
  ['at once when the clock has been set back', { probes: 9, probedAt: NOW + 3_600_000 }, 0],
])('probes %s', (_, limit, wait) => {
  expect(probeDue({ kind: 'limit', text: '', asker: { env: {} }, ...limit }, NOW, DEFAULT_TIMINGS) - NOW).toBe(wait);
});
