// Renders a check or an audit in each output format.
import type { AuditReport } from './audit.js';
import { auditBlocks } from './audit-text.js';
import type { Block } from './blocks.js';
import { checkBlocks, renderComment } from './comment.js';
import type { History } from './history.js';
import { toMarkdown } from './markdown.js';
import type { Report } from './report.js';
import { toPlainText } from './terminal.js';

export type AnyReport = Report | AuditReport;

export function isAudit(report: AnyReport): report is AuditReport {
  return 'kind' in report;
}

function buildSummary(report: AnyReport): Block[] {
  return isAudit(report) ? auditBlocks(report) : checkBlocks(report);
}

export function renderForTerminal(report: AnyReport): string {
  return toPlainText(buildSummary(report));
}

export function renderMarkdown(report: AnyReport): string {
  return isAudit(report) ? toMarkdown(auditBlocks(report)) : renderComment(report);
}

/** One page that works offline. The plotting library is loaded lazily. */
export async function renderHtml(report: AnyReport | History): Promise<string> {
  if ('commits' in report) return (await import('./history-page.js')).renderHistoryPage(report);
  return (await import('./page.js')).renderPage(report, buildSummary(report));
}

/** A row for each trial. */
export async function renderCsv(report: AnyReport): Promise<string> {
  return (await import('./csv.js')).formatCsv(report);
}
