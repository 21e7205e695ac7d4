// Parses the JSON paths and regexes with which a metric finds its value in a reply.

/** `score`, `$.result.score`, `items[0].score` or `$[0]`. */
export const JSON_PATH = /^(\$|[^.[\]]+)?(\.[^.[\]]+|\[\d+\])*$/;

export function jsonPathSteps(path: string): string[] {
  return path
    .replace(/^\$(?=$|[.[])/, '')
    .split(/[.[\]]/)
    .filter((step) => step !== '');
}

/** `^` and `$` match at each line. A leading `(?i)` or `(?s)` sets flags, as in most other languages. */
export function compileRegex(source: string): RegExp {
  const [lead = '', flags = ''] = /^\(\?([ims]+)\)/.exec(source) ?? [];
  return new RegExp(source.slice(lead.length), [...new Set(`m${flags}`)].join(''));
}
