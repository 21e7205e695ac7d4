import { present } from '../errors.js';
import { applyToWorkTree } from '../fix/apply.js';
import type { Report } from '../report/report.js';
import type { Job } from '../run/job.js';
import { check } from './check.js';

/** Checks the work tree, and writes the rewording that the check measured, if there is one. The report is that of the check. */
export async function fix(job: Job): Promise<Report> {
  const sources = await job.sources();
  const report = await check({ ...job, sources: () => Promise.resolve(sources) });
  await applyToWorkTree(present(sources.host).root, sources.head, report.fix?.changes ?? []);
  return report;
}
