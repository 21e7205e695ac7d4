// The comment, as the one place where runs leave word for each other.
import type { CommentMode } from '../config/choices.js';
import { errorMessage, UserError } from '../errors.js';
import { asking, isRefused } from '../github/client.js';
import { type Posted, StickyComment } from '../github/comment.js';
import { fetchPullRequest } from '../github/commits.js';
import type { PullRequest, SlashCommand } from '../github/event.js';
import { type CommentRecord, type RecordedResult, recordLine, replaceResult } from '../github/record.js';
import type { Block } from '../report/blocks.js';
import { commentWithin, MAX_CHARACTERS } from '../report/comment.js';
import { toMarkdown } from '../report/markdown.js';
import { overrideLine, voidedLine } from '../report/overrides.js';
import type { Override, Report } from '../report/report.js';
import { clipped } from '../report/words.js';
import type { StoredOverride } from '../run/job.js';
import type { Runner } from './job.js';
import { info, warn } from './log.js';

const MAX_REASON = 500;
/** The record has to leave room for the result. With more probes than this, a measurement is not taken over. */
const MAX_PROBES = 100;

/** An acceptance outranks a measurement. */
function listOverrides({ accepted, measured, commit }: RecordedResult): Override[] {
  return [
    ...(accepted ? [{ kind: 'accepted', by: accepted.by, reason: accepted.reason, commit } as const] : []),
    ...(measured ? [{ kind: 'measured', by: measured.by, reason: null, commit } as const] : []),
  ];
}

function deservesComment({ verdict, edits, notices }: Report, mode: CommentMode): boolean {
  if (verdict !== 'clean' && verdict !== 'skipped') return true;
  if (notices.some(({ kind }) => kind !== 'config')) return true;
  return edits.length > 0 && (mode === 'always' || notices.length > 0);
}

export class PullRequestComment {
  private sticky: StickyComment | undefined;
  private first: Promise<Posted | undefined> | undefined;

  constructor(
    private readonly pull: PullRequest,
    private readonly runner: Runner,
  ) {}

  /** The comment as it was when the run began. Asked for early, it arrives while the edits are found. */
  readAtStart(): Promise<Posted | undefined> {
    return (this.first ??= this.comment().read());
  }

  /** The result for these edits that a command has made to stand, if one has. */
  async recall(digest: string): Promise<StoredOverride | undefined> {
    try {
      const finding = (await this.readAtStart())?.record?.finding;
      const [ruling] = finding?.digest === digest ? listOverrides(finding) : [];
      return finding && ruling && { ...finding, ruling };
    } catch (error) {
      if (!isRefused(error))
        warn(`The comment could not be read (${errorMessage(error)}), so no /bleedcheck command is honoured.`);
      return undefined;
    }
  }

  /** An earlier comment is always brought up to date. A comment that cannot be posted never changes the verdict. */
  async post(report: Report, mode: CommentMode, readOnly: boolean): Promise<void> {
    if (mode === 'never') return;
    try {
      if (!deservesComment(report, mode) && !(await this.readAtStart())) return;
      const [posted, outdated] = await Promise.all([this.comment().read(), this.isOutdated()]);
      // Where a ruling stood in, the comment already has it, above evidence that this run lacks.
      if (posted ? report.ruling && !posted.record?.hidden : !deservesComment(report, mode)) return;
      if ((posted?.record?.started ?? 0) > this.runner.started || outdated) info('A newer run writes the comment.');
      else await this.write(report, posted);
    } catch (error) {
      const fix = readOnly
        ? 'A pull request from a fork or from Dependabot gets a read-only token.'
        : 'Give the job "pull-requests: write" under "permissions", then push or update the branch.';
      const say = readOnly && isRefused(error) ? info : warn;
      say(
        `The comment could not be posted (${errorMessage(error)}). The result is in the job summary.${isRefused(error) ? ` ${fix}` : ''}`,
      );
    }
  }

  async requireSameHead(): Promise<void> {
    if (await this.isOutdated())
      throw new UserError('The pull request got a new commit meanwhile. Comment `/bleedcheck run` again.');
  }

  async recordMeasurement(report: Report, { author: by, commentId }: SlashCommand): Promise<void> {
    await this.requireSameHead();
    await asking(
      'write the comment',
      'pull-requests: write',
      this.comment()
        .read()
        .then((posted) => this.write(report, posted, { by, commentId })),
    );
  }

  async recordAcceptance({ author: by, commentId, writtenAt, command }: SlashCommand): Promise<void> {
    const posted = await asking('read the comment', 'pull-requests: write', this.comment().read());
    const record = posted?.record;
    const finding = record?.finding;
    if (!record || !finding || finding.verdict === 'unmeasured')
      throw new UserError(
        'Nothing has been measured, so there is nothing to accept. Wait for the check, or comment `/bleedcheck run`.',
      );
    if (!finding.blocked && (finding.verdict === 'clean' || finding.verdict === 'skipped'))
      throw new UserError('The last result has nothing to accept.');
    if (Date.parse(finding.since ?? '') > Date.parse(writtenAt))
      throw new UserError(
        'Other edits were reported after this command was written. Read the new result, and accept that if it is wanted.',
      );
    finding.accepted = { by, commentId, reason: clipped(command.argument, MAX_REASON) };
    const content = { record, banner: toMarkdown(listOverrides(finding).map(overrideLine)), result: posted.result };
    await asking('write the comment', 'pull-requests: write', this.comment().write(content, posted));
  }

  private comment(): StickyComment {
    return (this.sticky ??= new StickyComment(this.runner.github(), this.pull.number, this.runner.inputs.commentKey));
  }

  private async isOutdated(): Promise<boolean> {
    const now = await fetchPullRequest(this.runner.github(), this.pull.number).catch(() => this.pull);
    return now.headSha !== this.pull.headSha;
  }

  private write(report: Report, posted: Posted | undefined, measured?: RecordedResult['measured']): Promise<void> {
    const old = posted?.record?.finding;
    const { digest, verdict, reason, blocked, ruling } = report;
    const record: CommentRecord = {
      version: 1,
      started: Math.max(this.runner.started, posted?.record?.started ?? 0),
      finding: old,
      hidden: digest === null,
    };
    const banner: Block[] = [];
    if (digest !== null && !ruling) {
      const probes = report.probes
        .slice(0, MAX_PROBES)
        .map(({ name, verdict: own, blocks }) => ({ name: clipped(name, 100), verdict: own, blocks }));
      const found = {
        digest,
        commit: this.pull.headSha,
        verdict,
        reason: clipped(reason, MAX_REASON),
        blocked,
        probes,
        measured,
      };
      record.finding = replaceResult(old, found);
      banner.push(
        ...listOverrides(record.finding).map(overrideLine),
        ...(old?.accepted && !record.finding.accepted ? [voidedLine(old.accepted.by)] : []),
      );
    }
    const result = commentWithin(report, MAX_CHARACTERS - recordLine(record).length);
    return this.comment().write({ record, banner: toMarkdown(banner), result }, posted);
  }
}
