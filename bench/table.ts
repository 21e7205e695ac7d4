import { markdownTable } from 'markdown-table';

export function percent(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}

export function printTable(title: string, header: string[], rows: string[][]): void {
  const align = header.map((_, column) => (column === 0 ? 'l' : 'r'));
  console.log(`\n${title}\n\n${markdownTable([header, ...rows], { align })}`);
}
