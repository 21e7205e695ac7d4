import type { Settings } from '../config/settings.js';
import type { CredentialSources } from '../models/credentials.js';
import type { Model } from '../models/model.js';
import type { TrialStore } from '../models/store.js';
import type { Host } from '../repo/host.js';
import type { Snapshot } from '../repo/snapshot.js';
import type { Progress } from '../report/progress.js';
import type { ProbeReport, Report, Ruling } from '../report/report.js';

/** The files that a command works on, and what it may do with them. */
export interface Sources {
  base: Snapshot;
  head: Snapshot;
  /** The user's own disk, for a config that neither commit has. The action never reads it. */
  disk?: () => Promise<Snapshot>;
  /** Where the config's own commands run. Undefined where head's code is not trusted. */
  host?: Host;
  /** True where commands could be trusted, and only a checkout is missing. */
  needsCheckout?: boolean;
  /** True where the run has secrets though a stranger may have written head. Head's config is then never used. */
  privileged?: boolean;
}

/** An earlier result for the same edits, which someone with write access has accepted or asked for. */
export interface Recalled extends Pick<Report, 'verdict' | 'reason'> {
  ruling: Ruling;
  probes: Pick<ProbeReport, 'name' | 'verdict' | 'blocks'>[];
}

/** All that a check needs from outside. The action, the CLI and the library each supply their own. */
export interface Job {
  settings: Settings;
  sources: () => Promise<Sources>;
  credentials: CredentialSources;
  /** Asked for only when there is something to measure. */
  openStore: () => Promise<TrialStore>;
  /** Stands in for the provider. Its replies are labelled as recorded. */
  recording?: Model;
  /** True where GitHub withholds secrets, so that a missing key is nobody's fault. */
  secretsWithheld?: boolean;
  /** Asked before any call, with the digest of the edits. */
  recall?: (digest: string) => Promise<Recalled | undefined>;
  /** The command that repeats the check, given the one that would do so in a clone that has both commits. */
  repeat: (command: string, head: string | null) => string;
  now: () => number;
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  warn: (message: string) => void;
}
