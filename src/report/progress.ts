export interface Progress {
  stage: 'drafting' | 'measuring' | 'blaming';
  /** The requests answered so far. */
  calls: number;
  /** The most that `calls` can reach in this stage. */
  maxCalls: number;
  /** The id of the latest batch that is waited for. */
  batch?: string;
}

const DOING = { drafting: 'Drafting probes', measuring: 'Measuring', blaming: 'Found a leak; looking for its cause' };

export interface ProgressDisplay {
  update: (progress: Progress) => void;
  stop: () => void;
}

/**
 * Shows the latest progress at a steady beat, so that a quick run prints nothing and a stalled one still shows life.
 * The beat starts with the first update.
 */
export function progressDisplay(everyMs: number, show: (text: string) => void): ProgressDisplay {
  let latest: Progress;
  let timer: NodeJS.Timeout | undefined;
  let beats = 0;
  const beat = (): void => {
    show(
      `${DOING[latest.stage]}${latest.batch === undefined ? '' : ` in batch ${latest.batch}`}: ${latest.calls} of at most ${latest.maxCalls} calls, ${Math.round((++beats * everyMs) / 1000)} s`,
    );
  };
  return {
    update: (progress) => {
      latest = progress;
      timer ??= setInterval(beat, everyMs).unref();
    },
    stop: () => clearInterval(timer),
  };
}
