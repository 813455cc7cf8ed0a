import { expect, it } from 'vitest';
import { openCroft } from '../../reconciler/croft.ts';
import { DEFAULT_TIMINGS, parseTimings } from '../../schema/timings.ts';

it("takes each timing from the caller, else from CROFT_TIMINGS, else from Croft's defaults", () => {
  const env = { CROFT_TIMINGS: 'settleMs=0,pollMs=70' };
  const { timings } = openCroft({ root: '/no/such/root', env, timings: { pollMs: 5 } });
  expect(timings).toEqual({ ...DEFAULT_TIMINGS, settleMs: 0, pollMs: 5 });
});

it.each(['settle=5', 'settleMs', 'settleMs=-1', 'settleMs=soon', 'toString=1'])('refuses %s', (text) => {
  expect(() => parseTimings(text)).toThrow(expect.objectContaining({ code: 'invalid' }));
});
