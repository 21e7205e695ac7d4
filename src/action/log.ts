// The runner takes a line as a command if it starts with `::` or holds `##[` anywhere. Text from a reply or a file must
// do neither, so everything that the action logs goes through here.
import * as core from '@actions/core';
import { printable } from '../report/blocks.js';

function defused(text: string): string {
  return printable(text)
    .replace(/^(\s*):(?=:)/gm, '$1: ')
    .replaceAll('##[', '## [');
}

export function info(text: string): void {
  core.info(defused(text));
}

export function annotate(
  level: 'notice' | 'warning' | 'error',
  text: string,
  place: core.AnnotationProperties = {},
): void {
  core[level](defused(text), { ...place, file: place.file && defused(place.file) });
}

export function warn(text: string): void {
  annotate('warning', text);
}

export function fail(text: string): void {
  core.setFailed(defused(text));
}
