/** Pages state times absolutely, so that they never age. Recent ones read better as distances. */
import { all, setText } from './dom.ts';
import { onRender } from './refresh.ts';

const MINUTE = 60_000;
const DAY = 1440 * MINUTE;
const relative = new Intl.RelativeTimeFormat('en', { numeric: 'auto', style: 'short' });
const date = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium' });
const full = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export function showTimes(): void {
  onRender(paint);
  setInterval(paint, MINUTE / 2);
}

function paint(): void {
  const texts = new Map<string, string>();
  for (const time of all<HTMLTimeElement>('time[datetime]')) {
    const { dateTime } = time;
    const isDay = dateTime.length === 10;
    const text = texts.get(dateTime) ?? (isDay ? describeDay(dateTime) : describeMoment(Date.parse(dateTime)));
    texts.set(dateTime, text);
    setText(time, text);
    if (!isDay) time.title ||= full.format(Date.parse(dateTime));
  }
}

function describeDay(day: string): string {
  const start = Date.parse(`${day}T00:00`);
  const days = Math.round((start - new Date().setHours(0, 0, 0, 0)) / DAY);
  return Math.abs(days) < 30 ? relative.format(days, 'day') : date.format(start);
}

function describeMoment(time: number): string {
  const minutes = Math.trunc((time - Date.now()) / MINUTE);
  if (minutes === 0) return 'now';
  if (Math.abs(minutes) < 60) return relative.format(minutes, 'minute');
  if (Math.abs(minutes) < 1440) return relative.format(Math.round(minutes / 60), 'hour');
  return Math.abs(minutes) < 30 * 1440 ? relative.format(Math.round(minutes / 1440), 'day') : date.format(time);
}
