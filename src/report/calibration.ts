import type { MetricReport } from '../analysis/metric-report.js';
import type { BudgetName } from '../config/choices.js';
import { type Block, line, list, table } from './blocks.js';
import { footer } from './frame.js';
import type { Setup, Usage } from './report.js';
import { toPlainText } from './terminal.js';
import { amount, code, count, formatList, formatNoise } from './words.js';

const MAX_NAMED = 12;

/** What `calibrate` measured, and the settings that follow. */
export interface Calibration {
  version: 1;
  probes: CalibratedProbe[];
  /** The config's budget if `clean` can be reached with it, or else the number of calls that it takes. */
  budget: BudgetName | number;
  /** Why a probe or a metric was not measured. */
  problems: string[];
  /** True when the config was changed. */
  written: boolean;
  setup: Setup;
  usage: Usage;
}

export interface CalibratedProbe {
  name: string;
  cases: number;
  neutralEdits: number;
  /** The modules that they were made in. Empty when they were added at the end of the prompt. */
  places: string[];
  /** The ids of the cases that a neutral edit moves. */
  nearTies: string[];
  /** The budget at which four in five harmless edits are `clean`. Null when no budget is enough. */
  budget: BudgetName | number | null;
  metrics: CalibratedMetric[];
}

export interface CalibratedMetric extends Pick<MetricReport, 'name' | 'type' | 'margin'> {
  /** For a score, the SD of one case's replies. Otherwise, the share of repeats that disagree. */
  noise: number;
  /** The typical shift of its mean under a neutral edit, beyond noise. */
  neutralShift: number;
  /** The proposed `min-effect`. */
  minEffect: number;
  /** False for `assertions`, which has no entry in the config to hold a `min-effect`. */
  settable: boolean;
}

function describeProbe({ name, cases, neutralEdits, places, nearTies, budget, metrics }: CalibratedProbe): Block[] {
  const where = places.length > 0 ? `in ${formatList(places.map(code))}` : 'at the end of the prompt';
  const rows = metrics.map((metric) => [
    metric.name,
    formatNoise(metric),
    amount(metric, metric.neutralShift),
    amount(metric, metric.margin),
    String(metric.minEffect),
  ]);
  const names = (chosen: readonly CalibratedMetric[]): string => formatList(chosen.map((metric) => code(metric.name)));
  const loose = metrics.filter(({ settable, minEffect, margin }) => settable && minEffect > margin);
  const unsettable = metrics.filter(({ settable }) => !settable);
  const notes = [
    nearTies.length > 0
      ? `Near ties: ${formatList(nearTies.map(code), MAX_NAMED)}. A neutral edit is enough to move them. Have the focal module say how such cases go, or replace them.`
      : 'No near ties were found.',
    budget === null
      ? `No budget reaches ${code('clean')} on most harmless edits. Give the metrics a wider ${code('margin')}, or replace the near ties.`
      : `Most harmless edits come out ${code('clean')} with ${code(`budget: ${budget}`)}.`,
    loose.length > 0 &&
      `The min-effect of ${names(loose)} is above the margin, so a single case that breaks would no longer block.`,
    unsettable.length > 0 && `${names(unsettable)} cannot have a min-effect of its own, so it blocks at its margin.`,
  ];
  return [
    line(`${count(cases, 'case')}, under ${count(neutralEdits, 'neutral edit')} ${where}.`, `${code(name)}:`),
    ...table('lrrrr', ['Metric', 'Noise', 'Neutral edits move it by', 'Margin', 'Proposed min-effect'], rows),
    ...list(notes.filter((note) => note !== false)),
  ];
}

/** @param write true when `--write` was given */
export function renderCalibration(result: Calibration, write: boolean): string {
  const { probes, budget, problems, written, setup } = result;
  const settings = formatList([
    `each metric's ${code('min-effect')}`,
    `the top-level ${code('min-effect: margin')}`,
    ...(budget === setup.budget ? [] : [code(`budget: ${budget}`)]),
  ]);
  const file = code(setup.config ?? '');
  let ending = `${code('bleedcheck calibrate --write')} sets ${settings} in ${file}, from the stored trials.`;
  if (write)
    ending = written ? `Set ${settings} in ${file}. Commit it to the base branch.` : `${file} was not changed.`;
  return toPlainText([
    ...probes.flatMap(describeProbe),
    ...list(problems.map((problem) => `Problem: ${problem}`)),
    ...(probes.length > 0 ? [line(ending)] : []),
    footer(result),
  ]);
}
