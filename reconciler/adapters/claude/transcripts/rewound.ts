import { stat } from 'node:fs/promises';
import { StampedCache } from '../../state/cache.ts';
import { Branch, REACH_BYTES } from './branch.ts';
import { recordsBackward } from './records.ts';

/** Whether the record that starts at an offset was rewound. */
export type IsRewound = (offset: number) => Promise<boolean>;

/** A reader asks about one record after another, and the file is not opened for each. */
const STEP_BYTES = 128 * 1024;
/** Readings begin at multiples of this, so that neighbouring pages share one. */
const GRID_BYTES = REACH_BYTES / 2;

const known = new StampedCache<IsRewound>(64);

function followFrom(file: string, end: number): IsRewound {
  const branch = new Branch();
  let position = end;
  let reading: Promise<void> | undefined;
  const readBackTo = async (offset: number): Promise<void> => {
    for await (const record of recordsBackward(file, 0, position)) {
      branch.add(record);
      position = record.start;
      if (branch.decidedFrom <= offset) return;
    }
    branch.finish();
  };
  return async (offset) => {
    while (offset < branch.decidedFrom) {
      reading ??= readBackTo(Math.max(0, offset - STEP_BYTES)).finally(() => (reading = undefined));
      await reading;
    }
    return branch.isRewound(offset);
  };
}

/** Begins no further past an offset than a rewind could reach. */
function followNear(file: string, size: number): IsRewound {
  const readings = new Map<number, IsRewound>();
  return (offset) => {
    const end = Math.min(size, (Math.floor((offset + REACH_BYTES) / GRID_BYTES) + 1) * GRID_BYTES);
    const reading = readings.get(end) ?? followFrom(file, end);
    readings.set(end, reading);
    return reading(offset);
  };
}

/** Reads only what it is asked about, and remembers that until the file changes. */
export async function rewoundIn(file: string): Promise<IsRewound> {
  const { size, mtimeMs, ino } = await stat(file);
  const stamp = `${ino} ${size} ${mtimeMs}`;
  return known.get(file, stamp) ?? known.set(file, stamp, followNear(file, size));
}
