import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { demo, renderHtml } from '../../src/index.js';
import { agentFiles, CONFIG, config, LEAKY_EDIT } from '../support/agent.js';
import { gate } from '../support/gate.js';
import { reworder } from '../support/reworder.js';
import { commentPage, openBrowser, show } from './browser.js';

let browser;
const reports = {};
beforeAll(async () => {
  browser = await openBrowser();
  reports.demo = await demo();
  const base = agentFiles({}, { name: 'verification-before-completion' });
  const change = {
    ...LEAKY_EDIT,
    [CONFIG]: config({ model: 'claude-sonnet-4-6' }, { name: 'verification-before-completion' }),
  };
  reports['fix and new model'] = await (await gate(base, change, reworder())).check();
});
afterAll(() => browser.close());

/** Runs in the page, with every fold open. */
function measure() {
  const { document, getComputedStyle, innerWidth } = globalThis;
  for (const fold of document.querySelectorAll('details')) fold.open = true;
  const parse = (colour) => colour.match(/[\d.]+/g).map(Number);
  const luminance = (channels) =>
    [0.2126, 0.7152, 0.0722].reduce((sum, weight, index) => sum + weight * (channels[index] / 255) ** 2.2, 0);
  const background = (element) => {
    const colour = parse(getComputedStyle(element).backgroundColor);
    return (colour[3] ?? 1) === 1 || !element.parentElement ? colour : background(element.parentElement);
  };
  const contrast = (element) => {
    const style = getComputedStyle(element);
    const text = parse(element.tagName === 'text' ? style.fill : style.color);
    const [low, high] = [luminance(text), luminance(background(element))].sort();
    return (high + 0.05) / (low + 0.05);
  };
  const table = document.querySelector('table');
  const scrolls = (element) => element.scrollWidth > element.clientWidth + 1;
  return {
    pageScrolls: document.documentElement.scrollWidth > innerWidth,
    tableScrolls: scrolls(table) || scrolls(table.parentElement),
    leastContrast: Math.min(...[...document.querySelectorAll('p, td, code, pre, summary, text')].map(contrast)),
    isDark: luminance(background(table)) < 0.1,
    text: document.body.innerText,
  };
}

describe.each([
  ['the comment', commentPage],
  ['the HTML report', renderHtml],
])('%s', (_, render) => {
  const views = [375, 1280].flatMap((width) => ['light', 'dark'].map((scheme) => [width, scheme]));
  it.each(views)('fits %i pixels, and can be read when %s', async (width, scheme) => {
    for (const [name, report] of Object.entries(reports)) {
      const page = await show(browser, await render(report), width, scheme);
      const { leastContrast, text, ...layout } = await page.evaluate(measure);
      await page.close();
      expect({ name, ...layout }).toEqual({
        name,
        pageScrolls: false,
        tableScrolls: false,
        isDark: scheme === 'dark',
      });
      expect(leastContrast).toBeGreaterThanOrEqual(4.5);
      const [{ metrics, inputs }] = report.probes;
      expect(text).toContain(inputs.find((input) => input.case === metrics[0].moved[0]).text.slice(0, 40));
    }
  });
});
