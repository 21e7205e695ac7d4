import { byText } from './find.js';

/** The steps through the tree of folders from one file to another. */
function distance(one: string, other: string): number {
  const [ours, theirs] = [one.split('/'), other.split('/')];
  const shared = ours.findIndex((part, index) => part !== theirs[index]);
  return shared === -1 ? 0 : ours.length + theirs.length - 2 * shared;
}

/** The nearest to any of the anchors in the tree first, and among those the lowest rank, then the nearest in the order of paths. */
export function nearestFirst<Item>(
  items: readonly Item[],
  pathOf: (item: Item) => string,
  anchors: readonly string[],
  rankOf: (item: Item) => number = () => 0,
): Item[] {
  const order = new Map([...items.map(pathOf), ...anchors].sort(byText).map((path, index) => [path, index]));
  const nearest = (measure: (anchor: string) => number): number =>
    anchors.reduce((least, anchor) => Math.min(least, measure(anchor)), Number.MAX_SAFE_INTEGER);
  return items
    .map((item) => ({
      item,
      steps: nearest((anchor) => distance(pathOf(item), anchor)),
      places: nearest((anchor) => Math.abs((order.get(pathOf(item)) ?? 0) - (order.get(anchor) ?? 0))),
    }))
    .sort((one, other) => one.steps - other.steps || rankOf(one.item) - rankOf(other.item) || one.places - other.places)
    .map(({ item }) => item);
}
