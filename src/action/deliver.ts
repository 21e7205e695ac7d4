import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as core from '@actions/core';
import { messageOf } from '../errors.js';
import { renderComment, renderForTerminal } from '../report/comment.js';
import { noticeBlock } from '../report/notices.js';
import type { Report } from '../report/report.js';
import { annotate, fail, info, warn } from './log.js';

/** GitHub shows ten warnings of a step, and the verdict needs one of them. */
const MAX_ANNOTATIONS = 8;

function annotateFindings({ notices, probes }: Report): void {
  for (const { path, message } of notices.slice(0, MAX_ANNOTATIONS))
    annotate('warning', message, { file: path, title: 'bleedcheck' });
  for (const { causes, reason, metrics } of probes) {
    const level = metrics.some(({ blocks }) => blocks) ? 'error' : 'warning';
    for (const { path, lines, side } of causes) {
      // An annotation can only stand on lines that head still has.
      const [startLine, endLine] = (side === 'head' ? lines : null) ?? [];
      annotate(level, reason, { file: path, startLine, endLine, title: 'bleedcheck: the cause of a leak' });
    }
  }
}

/** Everything that needs no token: the log, the report, the outputs, the summary, the annotations and the job's result. */
export async function deliver(report: Report, temp: string): Promise<void> {
  info(renderForTerminal(report));
  const file = join(mkdtempSync(join(temp, 'bleedcheck-')), 'report.json');
  writeFileSync(file, `${JSON.stringify(report, null, 2)}\n`);
  core.setOutput('verdict', report.verdict);
  core.setOutput('report', file);
  core.setOutput('calls', report.usage.calls);
  core.setOutput('cost-usd', report.usage.costUsd ?? '');

  annotateFindings(report);
  if (report.blocked) fail([noticeBlock(report), report.reason].filter(Boolean).join(' '));
  else if (report.ruling?.kind !== 'accepted' && report.verdict !== 'clean' && report.verdict !== 'skipped')
    warn(report.reason);
  try {
    await core.summary.addRaw(renderComment(report), true).write();
  } catch (error) {
    warn(`The job summary could not be written (${messageOf(error)}).`);
  }
}
