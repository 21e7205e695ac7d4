// An instruction file with three sections.
export const INTRO = '# Agent\n\nYou judge jobs.';
export const SCORING = '## Scoring\n\nScore each job from one to five.\n\n### Ties\n\nRound a tie down.';
export const TONE = '## Tone\n\nBe brief and kind.';
export const doc = (...sections: string[]): string => `${sections.join('\n\n')}\n`;
export const BASE = doc(INTRO, SCORING, TONE);
