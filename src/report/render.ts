// Any report, in any form.
import type { AuditReport } from './audit.js';
import { auditBlocks } from './audit-text.js';
import type { Block } from './blocks.js';
import { checkBlocks, renderComment } from './comment.js';
import { toMarkdown } from './markdown.js';
import type { Report } from './report.js';
import { toPlainText } from './terminal.js';

export type AnyReport = Report | AuditReport;

export function isAudit(report: AnyReport): report is AuditReport {
  return 'kind' in report;
}

export function buildSummary(report: AnyReport): Block[] {
  return isAudit(report) ? auditBlocks(report) : checkBlocks(report);
}

export function renderForTerminal(report: AnyReport): string {
  return toPlainText(buildSummary(report));
}

export function renderMarkdown(report: AnyReport): string {
  return isAudit(report) ? toMarkdown(auditBlocks(report)) : renderComment(report);
}

/** One page that works offline. Its plotting library is loaded only now. */
export async function renderHtml(report: AnyReport): Promise<string> {
  return (await import('./page.js')).renderPage(report, buildSummary(report));
}

/** A row for each trial. */
export async function renderCsv(report: AnyReport): Promise<string> {
  return (await import('./csv.js')).formatCsv(report);
}
