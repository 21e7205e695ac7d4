import fc from 'fast-check';

/** Any JSON value, up to four levels deep, whose objects have only these keys. */
export function treesWithKeys(keys: string[]): fc.Arbitrary<unknown> {
  return fc.letrec((tie) => ({
    tree: fc.oneof(
      { maxDepth: 4 },
      fc.jsonValue({ maxDepth: 0 }),
      fc.array(tie('tree'), { maxLength: 3 }),
      fc.dictionary(fc.constantFrom(...keys), tie('tree')),
    ),
  })).tree;
}
